import { VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import type { ApiAccess } from './api-access';
import { InstallationTokens } from './github-app';
import { covers, isSsh } from './scope';
import { readSecrets, type SecretPlace, type Secrets, type Side, type StoredSecrets } from './secrets';
import type { CredentialSettings } from './settings';
import { webAddressOf } from './web-address';

/** How git signs in to a remote, in place of the user's own git configuration. */
export interface GitCredential {
  /** Each name has clones of its own, so that what one credential fetched is not shown without it. */
  readonly name: string;
  /** Rejects unless `url` may be given them. */
  secretsFor(url: string): Promise<Secrets>;
  /** Rejects in the same cases. Undefined if it has no token. */
  apiAccessTo(url: string): Promise<ApiAccess | undefined>;
}

/** A repository, and the credential that it names. */
export interface CredentialUse {
  readonly name: string;
  readonly url: string;
  readonly credential?: string | undefined;
}

export interface GitCredentialsOptions {
  readonly placeOf: (secret: NonNullable<CredentialSettings['secret']>) => SecretPlace;
  /** On one person's machine, a name that only the team's server knows leaves the sign-in to that person's git. */
  readonly ignoresUnknown: boolean;
}

/** A rollout runs thousands of git commands, and a renewed token should still count at once. */
const KEPT_MS = 2000;

/** The credentials that the operator set up, and the rules for who gets which. */
export class GitCredentials {
  readonly #places: ReadonlyMap<CredentialSettings, SecretPlace | undefined>;
  readonly #readings = new LRUCache<string, Promise<StoredSecrets>>({ max: 1000, ttl: KEPT_MS });
  readonly #appTokens = new InstallationTokens();

  constructor(
    readonly all: readonly CredentialSettings[],
    private readonly options: GitCredentialsOptions,
  ) {
    this.#places = new Map(all.map((settings) => [settings, settings.secret && options.placeOf(settings.secret)]));
  }

  /** Why a repository cannot have the credential that it names, if it cannot. */
  objectionTo({ name, url, credential }: CredentialUse): VerandaError | undefined {
    if (credential === undefined) return undefined;
    const settings = this.#find(credential);
    if (!settings) return unknown(credential);
    if (picomatch.isMatch(name, [...settings.repositories])) return misdirection(settings, url);
    const message = `The credential "${credential}" is not for a repository named "${name}". Choose another, or add the name to its \`repositories\`.`;
    return new VerandaError('forbidden', 'credential-not-allowed', message);
  }

  /** A repository that may not have its credential gets one that fails at each use, so that only its own row is marked. */
  of(use: CredentialUse): GitCredential | undefined {
    if (use.credential === undefined) return undefined;
    const objection = this.objectionTo(use);
    if (!objection) return this.named(use.credential);
    if (this.options.ignoresUnknown && !this.#find(use.credential)) return undefined;
    const refuse = (): Promise<never> => Promise.reject(objection);
    return { name: `${use.credential}, refused to ${use.name}`, secretsFor: refuse, apiAccessTo: refuse };
  }

  /** The one with the longest address that covers a chart's. Without a repository, it is the operator who asks. */
  forChart(repository: string | undefined, url: string): GitCredential | undefined {
    const [settings] = this.all
      .filter(
        (it) =>
          it.charts &&
          covers(it.url, url) &&
          (repository === undefined || picomatch.isMatch(repository, [...it.repositories])),
      )
      .sort((a, b) => b.url.length - a.url.length);
    return settings && this.named(settings.name);
  }

  /** For the operator's own use of one, which `repositories` does not limit. */
  named(name: string): GitCredential {
    const settings = this.#find(name);
    if (!settings) throw unknown(name);
    const check = (url: string): void => {
      const objection = misdirection(settings, url);
      if (objection) throw objection;
    };
    return {
      name,
      secretsFor: async (url): Promise<Secrets> => {
        check(url);
        return isSsh(url) ? this.#read(settings, 'ssh') : (await this.#login(settings, url)).secrets;
      },
      apiAccessTo: async (url): Promise<ApiAccess | undefined> => {
        check(url);
        const { account, server, secrets } = await this.#login(settings, url);
        const { username, password, bearerToken, ca } = secrets;
        const login = password ? { token: password, username } : bearerToken && { token: bearerToken };
        return login ? { ...login, account, ca, server: isSsh(url) ? server : undefined } : undefined;
      },
    };
  }

  close(): void {
    for (const place of this.#places.values()) place?.client.close();
  }

  #find(name: string): CredentialSettings | undefined {
    return this.all.find((settings) => settings.name === name);
  }

  /** What signs in over HTTP. For an app, that is the token of its installation. */
  async #login(
    settings: CredentialSettings,
    url: string,
  ): Promise<{ account: string; server: string; secrets: Secrets }> {
    const { app, ...secrets } = await this.#read(settings, 'http');
    const { origin, pathname } = webAddressOf(url);
    const server = settings.server ?? origin;
    if (!app) return { account: `credential ${settings.name}`, server, secrets };
    const { ca } = secrets;
    const owner = pathname.split('/')[1] ?? '';
    const { installationId, token } = await this.#appTokens.get({ credential: settings.name, app, server, owner, ca });
    return { account: `installation ${installationId} at ${server}`, server, secrets: { password: token, ca } };
  }

  #read(settings: CredentialSettings, side: Side): Promise<StoredSecrets> {
    const key = `${side} ${settings.name}`;
    const reading = this.#readings.get(key) ?? readSecrets(settings, this.#places.get(settings), side);
    if (!this.#readings.has(key)) this.#readings.set(key, reading);
    return reading;
  }
}

function unknown(name: string): VerandaError {
  const message = `This server has no credential named "${name}". Add it to \`credentials\` in the config file.`;
  return new VerandaError('invalid', 'no-such-credential', message);
}

function misdirection(settings: CredentialSettings, url: string): VerandaError | undefined {
  if (covers(settings.url, url)) return undefined;
  const message = `The credential "${settings.name}" is only for addresses under ${settings.url}. Change the address, or choose another credential.`;
  return new VerandaError('forbidden', 'credential-not-allowed', message);
}
