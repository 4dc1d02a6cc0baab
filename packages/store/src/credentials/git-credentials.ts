import { VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import picomatch from 'picomatch';
import { covers } from './scope';
import { readSecrets, type SecretPlace, type Secrets } from './secrets';
import type { CredentialSettings } from './settings';

/** How git signs in to a remote, in place of the user's own git configuration. */
export interface GitCredential {
  /** Each name has clones of its own, so that what one credential fetched is not shown without it. */
  readonly name: string;
  /** Rejects unless `url` may be given them. */
  secretsFor(url: string): Promise<Secrets>;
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
  readonly #readings = new LRUCache<CredentialSettings, Promise<Secrets>>({ max: 1000, ttl: KEPT_MS });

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
    return { name: `${use.credential}, refused to ${use.name}`, secretsFor: () => Promise.reject(objection) };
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
    return {
      name,
      secretsFor: (url): Promise<Secrets> => {
        const objection = misdirection(settings, url);
        return objection ? Promise.reject(objection) : this.#read(settings);
      },
    };
  }

  close(): void {
    for (const place of this.#places.values()) place?.client.close();
  }

  #find(name: string): CredentialSettings | undefined {
    return this.all.find((settings) => settings.name === name);
  }

  #read(settings: CredentialSettings): Promise<Secrets> {
    const reading = this.#readings.get(settings) ?? readSecrets(settings, this.#places.get(settings));
    if (!this.#readings.has(settings)) this.#readings.set(settings, reading);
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
