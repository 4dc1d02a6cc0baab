import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { wordsOf } from '../git/failures';
import type { GitRunner } from '../git/runner';
import type { Actor } from '../package-store';

/** Gives the armoured signature of a commit's text. */
export type Sign = (payload: string) => Promise<string>;

export interface SigningKey {
  /** Without one, each commit keeps its committer. */
  readonly owner: Actor | undefined;
  /** What to do if it fails. */
  readonly remedy: string;
  /** Makes the key ready for `work`. The folder is private, and is removed afterwards. */
  use<T>(folder: string, work: (sign: Sign) => Promise<T>): Promise<T>;
}

export interface Program {
  readonly name: string;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
}

export async function outputOf(runner: GitRunner, { name, args, env }: Program, input?: string): Promise<string> {
  const { status, stdout, stderr } = await runner.program(name, args, env, input);
  if (status === 0) return stdout;
  if (status === 'timeout') throw new Error(`${name} did not answer in time.`);
  throw new Error(`${name} failed: ${wordsOf(stderr.replace(/^\[GNUPG:].*$/gm, ''))}`);
}

/** With git's own arguments, since programs that stand in for gpg know only those. */
export function gpgSign(runner: GitRunner, program: Program, keyId: string): Sign {
  const args = [...program.args, '--status-fd=2', '-bsau', keyId];
  return (payload) => outputOf(runner, { ...program, args }, payload);
}

/** Through files, as git does it, for the same reason. `program` has the arguments that name the key. */
export function sshSign(runner: GitRunner, program: Program, folder: string): Sign {
  const file = join(folder, 'payload');
  return async (payload) => {
    // ssh-keygen would ask before it replaced the last signature.
    await Promise.all([writeFile(file, payload), rm(`${file}.sig`, { force: true })]);
    await outputOf(runner, { ...program, args: ['-Y', 'sign', '-n', 'git', ...program.args, file] });
    return readFile(`${file}.sig`, 'utf8');
  };
}
