import { execFile } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { promisify } from 'node:util';

/** Each of the real programs is several times as large. */
const SMALLEST_PROGRAM = 4 * 2 ** 20;

/** Texts that change when a build would run another program. A promise only if a shim must be asked. */
export function installedPrograms(
  withHelm: boolean,
  options: { readonly env: NodeJS.ProcessEnv; readonly timeout: number },
): string[] | Promise<string[]> {
  const used = [pathOf('kustomize') ?? pathOf('kubectl'), withHelm ? pathOf('helm') : undefined];
  const paths = used.filter((path) => path !== undefined);
  const stamps = paths.map((path) => {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs}`;
  });
  const shims = paths.filter(isShim);
  if (shims.length === 0) return stamps;
  // A version manager chooses by the folder too, and builds run in a temporary one.
  const versions = shims.map(async (path) => {
    const args = basename(path) === 'kubectl' ? ['version', '--client'] : ['version'];
    return (await promisify(execFile)(path, args, { ...options, cwd: tmpdir() })).stdout;
  });
  return Promise.all([...stamps, ...versions]);
}

function pathOf(program: string): string | undefined {
  return (process.env.PATH?.split(delimiter) ?? []).map((folder) => join(folder, program)).find(existsSync);
}

/** A script, a small launcher or a link to a version manager stays the same when what it starts changes. */
function isShim(path: string): boolean {
  return statSync(path).size < SMALLEST_PROGRAM || basename(realpathSync(path)) !== basename(path);
}
