import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { VerandaError } from '@veranda/krm';
import envPaths from 'env-paths';

/** The servers that were logged in to, the last one first. One without sign-in has no token. */
export type Logins = readonly { readonly server: string; readonly token?: string | undefined }[];

function loginsFile(): string {
  return join(envPaths('veranda', { suffix: '' }).config, 'logins.json');
}

export function readLogins(): Logins {
  const file = loginsFile();
  try {
    return existsSync(file) ? [...JSON.parse(readFileSync(file, 'utf8'))] : [];
  } catch (cause) {
    throw new VerandaError('invalid', 'bad-logins', `${file} cannot be read (${cause}). Delete it, and log in again.`);
  }
}

/** Only its owner can read the file, and nobody sees half of it. */
export function writeLogins(logins: Logins): void {
  const file = loginsFile();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, `${JSON.stringify(logins, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${file}.${process.pid}`, file);
}
