import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { GitResult, GitRunner } from '../git/runner';
import type { GitCredential } from './git-credentials';
import type { Secrets } from './secrets';

/** GitHub wants this name with an app's token. Other hosts take any. */
const DEFAULT_USERNAME = 'x-access-token';

/** Git gives this to a shell, which takes the folder from the environment. No agent, and no key or host but these. */
const SSH_COMMAND = [
  'ssh -F none -i "$HOME/key"',
  '-o "UserKnownHostsFile=\\"$HOME/known_hosts\\"" -o GlobalKnownHostsFile=none -o StrictHostKeyChecking=yes',
  '-o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes',
].join(' ');

/**
 * Runs one git command against `url`, with a private folder as its home. It so reads none of the machine's git
 * configuration, where an `insteadOf` rule could lead the credential elsewhere and a helper could store it.
 */
export async function runSignedIn(
  runner: GitRunner,
  args: readonly string[],
  url: string,
  credential: GitCredential,
): Promise<GitResult> {
  const secrets = await credential.secretsFor(url);
  const home = await mkdtemp(join(tmpdir(), 'veranda-git-'));
  try {
    for (const [name, text] of Object.entries({
      key: secrets.sshKey,
      known_hosts: secrets.knownHosts,
      ca: secrets.ca,
    })) {
      if (text) await writeFile(join(home, name), `${text}\n`, { mode: 0o600 });
    }
    const { status, stdout, stderr } = await runner.remote(args, environment(secrets, home));
    // The output of a success is refs, in which a short password may well occur.
    const shown = status === 0 ? stdout : redacted(stdout, secrets);
    return { status, stdout: shown, stderr: redacted(stderr, secrets), credential: credential.name };
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

function environment(secrets: Secrets, home: string): NodeJS.ProcessEnv {
  const authorization = authorizationOf(secrets);
  return {
    HOME: home,
    XDG_CONFIG_HOME: undefined,
    GIT_CONFIG_GLOBAL: undefined,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_SSL_NO_VERIFY: undefined,
    ...(secrets.ca && { GIT_SSL_CAINFO: join(home, 'ca') }),
    GIT_SSH_COMMAND: SSH_COMMAND,
    GIT_SSH_VARIANT: 'ssh',
    GIT_CONFIG_COUNT: '2',
    // After a redirect, git sends its extra headers to the new host.
    GIT_CONFIG_KEY_0: 'http.followRedirects',
    GIT_CONFIG_VALUE_0: 'false',
    GIT_CONFIG_KEY_1: 'http.extraHeader',
    GIT_CONFIG_VALUE_1: authorization ? `Authorization: ${authorization.join(' ')}` : '',
  };
}

function authorizationOf({ username, password, bearerToken }: Secrets): [scheme: string, value: string] | undefined {
  if (password) return ['Basic', Buffer.from(`${username || DEFAULT_USERNAME}:${password}`).toString('base64')];
  return bearerToken ? ['Bearer', bearerToken] : undefined;
}

/** A host or its hooks may repeat what they were sent. */
function redacted(text: string, secrets: Secrets): string {
  return [authorizationOf(secrets)?.[1], secrets.password].reduce<string>(
    (rest, secret) => (secret ? rest.replaceAll(secret, '[hidden]') : rest),
    text,
  );
}
