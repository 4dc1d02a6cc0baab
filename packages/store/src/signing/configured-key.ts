import { copyFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readSecretFile } from '../credentials/secrets';
import type { GitRunner } from '../git/runner';
import { gpgSign, outputOf, type Sign, type SigningKey, sshSign } from './key';
import type { SigningKeySettings } from './settings';

/** The key that the config file names. It is read for each push, and the machine's agents and keyrings play no part. */
export function configuredKey(runner: GitRunner, settings: SigningKeySettings): SigningKey {
  const { format, name, email } = settings;
  return { owner: { name, email }, ...(format === 'ssh' ? sshKey : gpgKey)(runner, settings) };
}

function sshKey(runner: GitRunner, { keyFile }: SigningKeySettings): Omit<SigningKey, 'owner'> {
  return {
    remedy: 'Check that `signing.keyFile` is a private SSH key without a passphrase.',
    async use<T>(folder: string, work: (sign: Sign) => Promise<T>): Promise<T> {
      // ssh-keygen refuses a key that others can read, which is how Kubernetes mounts one.
      const copy = join(folder, 'key');
      await writeFile(copy, `${await readSecretFile(keyFile)}\n`, { mode: 0o600 });
      return work(
        sshSign(runner, { name: 'ssh-keygen', args: ['-f', copy], env: { SSH_AUTH_SOCK: undefined } }, folder),
      );
    },
  };
}

function gpgKey(runner: GitRunner, { keyFile, email }: SigningKeySettings): Omit<SigningKey, 'owner'> {
  return {
    remedy: `Check that \`signing.keyFile\` is a secret GPG key for ${email} that has no passphrase and has not expired.`,
    async use<T>(folder: string, work: (sign: Sign) => Promise<T>): Promise<T> {
      const copy = join(folder, 'key');
      await copyFile(keyFile, copy);
      const gpg = { name: 'gpg', args: ['--batch', '--pinentry-mode=error'], env: { GNUPGHOME: folder } };
      try {
        await outputOf(runner, { ...gpg, args: [...gpg.args, '--import', copy] });
        return await work(gpgSign(runner, gpg, `<${email}>`));
      } finally {
        // The agent also ends when it sees that its folder is gone.
        await outputOf(runner, { ...gpg, name: 'gpgconf', args: ['--kill', 'gpg-agent'] }).catch(() => undefined);
      }
    },
  };
}
