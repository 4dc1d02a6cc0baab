import { devNull } from 'node:os';
import type { GitRunner } from './runner';

/** What `git config` prints of the user's settings, or nothing. No repository's own settings count. */
export async function userSetting(runner: GitRunner, ...args: string[]): Promise<string> {
  return (await runner.local([`--git-dir=${devNull}`, 'config', ...args])).stdout.trim();
}
