import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { VerandaError } from '@veranda/krm';

interface Options extends Pick<SpawnSyncOptions, 'cwd' | 'env' | 'input'> {
  /** The exit codes besides 0 that are an answer. */
  readonly accepts?: (status: number) => boolean;
}

export interface Answer {
  readonly status: number;
  readonly stdout: Buffer;
}

/** Runs git with the user's own settings and variables, which the server's runner sets aside. */
export function git(args: readonly string[], { accepts, ...options }: Options = {}): Answer {
  const { error, status, stdout, stderr } = spawnSync('git', args, { ...options, maxBuffer: Number.POSITIVE_INFINITY });
  if (status === 0 || (status !== null && accepts?.(status))) return { status, stdout };
  const cause = stderr?.toString().trim() || error?.message || 'it was ended by a signal';
  throw new VerandaError('invalid', 'git-failed', `git ${args[0]} failed: ${cause}`);
}

/** What a command prints on one line. Empty if it exits with 1, as `git config` does for a setting that nobody made. */
export function gitValue(...args: string[]): string {
  return git(args, { accepts: (status) => status === 1 })
    .stdout.toString()
    .replace(/\n$/, '');
}
