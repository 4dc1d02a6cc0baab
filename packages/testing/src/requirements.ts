import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

/**
 * Whether a suite has what it needs. Without it the suite is skipped by name, as in
 * `describe.skipIf(!hasCorpus())`; in CI it fails instead, so that a green run means that everything ran.
 */
function available(found: boolean, remedy: string): boolean {
  if (!found && process.env.CI) throw new Error(`A suite cannot run: ${remedy}.`);
  return found;
}

export function corpusPath(...parts: string[]): string {
  return resolve(process.env.VERANDA_CORPUS ?? 'corpus', ...parts);
}

export function hasCorpus(): boolean {
  return available(existsSync(corpusPath('packages')), 'set VERANDA_CORPUS to the folder of test data');
}

export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function hasProgram(...names: string[]): boolean {
  return names.every((name) => available(findProgram(name) !== undefined, `put ${name} on PATH`));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
