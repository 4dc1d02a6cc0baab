import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Files, filesFromTexts, stringifyYaml, type ValueMap } from '@veranda/krm';
import { scratchFolder } from '@veranda/testing';
import { build } from 'rolldown';

export const SETTINGS_YAML =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: old # note\n';

/** Bundles the worker as the build does, since a worker thread cannot run TypeScript. */
export async function bundleWorker(): Promise<URL> {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'package.json'), '{"type": "module"}');
  const input = fileURLToPath(new URL('render-worker.ts', import.meta.url));
  await build({ input, platform: 'node', output: { dir }, logLevel: 'silent' });
  return pathToFileURL(join(dir, 'render-worker.js'));
}

/** A package whose first step is on line 7 of its Kptfile. */
export function packageWith(mutators: ValueMap[], texts: Record<string, string> = {}): Files {
  const kptfile = { apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata: { name: 'example' }, pipeline: { mutators } };
  return filesFromTexts({ Kptfile: stringifyYaml(kptfile), 'settings.yaml': SETTINGS_YAML, ...texts });
}

/** Writes an executable shell script, and gives its path. */
export function shellScript(body: string): string {
  const path = join(scratchFolder(), 'program');
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}
