import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { scratchFolderWith } from '@veranda/testing';

export const CHART = resolve('docker/helm/veranda');

/** The values that the manual tells people to write. */
const DOCUMENTED = /^### With Helm$.*?^```yaml\n(.*?)^```/ms.exec(readFileSync('docs/deployment.md', 'utf8'))?.[1];

/** The real Helm, with the documented values and `more` over them. It knows no cluster unless `args` name one. */
export function helm(args: readonly string[], more: object = {}): { status: number | null; output: string } {
  const home = scratchFolderWith(
    filesFromTexts({ 'values.yaml': DOCUMENTED ?? '', 'more.json': JSON.stringify(more) }),
  );
  const env = { PATH: process.env.PATH, HOME: home, KUBECONFIG: join(home, 'none') };
  const { status, stdout, stderr } = spawnSync('helm', [...args, '-f', 'values.yaml', '-f', 'more.json'], {
    cwd: home,
    env,
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}
