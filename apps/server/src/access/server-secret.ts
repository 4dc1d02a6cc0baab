import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Config } from '../config';
import type { Person } from '../sign-in/person';

/**
 * What Veranda knows, and those who can push to the control repository do not. With no sign-in there is no secret to
 * share, so only a server with the same data folder has it.
 */
export async function serverSecret(dataDir: string, { signIn }: Pick<Config, 'signIn'>): Promise<string> {
  if (signIn) return signIn.sessionSecret;
  const file = join(dataDir, 'job-key');
  await mkdir(dataDir, { recursive: true });
  if (!existsSync(file)) await writeFile(file, randomBytes(32).toString('hex'), { mode: 0o600 });
  return readFile(file, 'utf8');
}

/** What is signed for a script covers these, so that it lapses with any change to its token in the config. */
export function tokensOf({ signIn }: Pick<Config, 'signIn'>, { email, account }: Person): object[] | undefined {
  return account ? [] : signIn?.tokens.filter((token) => token.email === email);
}
