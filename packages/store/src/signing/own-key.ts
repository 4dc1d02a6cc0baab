import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { GitRunner } from '../git/runner';
import { userSetting } from '../git/user-setting';
import type { Actor } from '../package-store';
import { gpgSign, outputOf, type Sign, type SigningKey, sshSign } from './key';

const REMEDY =
  'Your git is set to sign. Unlock the key in its agent, so that `git commit` asks nothing in the terminal, or set `signWithOwnKey: false` in the config file.';
/** `user.signingKey` may hold a public key in place of a file's name. */
const PUBLIC_KEY = /^(key::|(?=ssh-))/;

/** Whom the user's git names as the committer. */
export async function ownCommitter(runner: GitRunner): Promise<Actor | undefined> {
  const part = async (key: string): Promise<string> =>
    (await userSetting(runner, '--get', `committer.${key}`)) || userSetting(runner, '--get', `user.${key}`);
  const [name, email] = await Promise.all([part('name'), part('email')]);
  return email ? { name, email } : undefined;
}

/** The key that `git commit` would sign with, if it signs. */
export async function ownKey(runner: GitRunner): Promise<SigningKey | undefined> {
  if ((await userSetting(runner, '--type=bool', '--get', 'commit.gpgSign')) !== 'true') return undefined;
  const path = (key: string): Promise<string> => userSetting(runner, '--type=path', '--get', key);
  const [owner, key, given] = await Promise.all([ownCommitter(runner), path('user.signingKey'), path('gpg.format')]);
  const format = given || 'openpgp';
  const program = await path(`gpg.${format}.program`);
  if (format === 'ssh') {
    return {
      owner,
      remedy: REMEDY,
      async use<T>(folder: string, work: (sign: Sign) => Promise<T>): Promise<T> {
        const args = await sshKeyArguments(key || (await defaultSshKey(runner)), folder);
        return work(sshSign(runner, { name: program || 'ssh-keygen', args }, folder));
      },
    };
  }
  const name = program || (format === 'x509' ? 'gpgsm' : (await path('gpg.program')) || 'gpg');
  const keyId = key || `${owner?.name ?? ''} <${owner?.email ?? ''}>`.trim();
  // The user is at the browser, and would not see a question in the server's terminal.
  const sign = gpgSign(runner, { name, args: [], env: { GPG_TTY: undefined } }, keyId);
  return { owner, remedy: REMEDY, use: (_folder, work) => work(sign) };
}

async function sshKeyArguments(key: string, folder: string): Promise<string[]> {
  if (!PUBLIC_KEY.test(key)) return ['-f', key];
  const file = join(folder, 'key.pub');
  await writeFile(file, `${key.replace(PUBLIC_KEY, '')}\n`, { mode: 0o600 });
  // Given only a public key, ssh-keygen asks the agent.
  return ['-f', file];
}

async function defaultSshKey(runner: GitRunner): Promise<string> {
  const command = await userSetting(runner, '--get', 'gpg.ssh.defaultKeyCommand');
  const [name, ...args] = [...command.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map((word) => word.slice(1).join(''));
  const [key = ''] = name ? (await outputOf(runner, { name, args })).split('\n') : [];
  if (!PUBLIC_KEY.test(key)) throw new Error("Git's `user.signingKey` names no key.");
  return key;
}
