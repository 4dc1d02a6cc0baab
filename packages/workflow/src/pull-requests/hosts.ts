import type { BranchRules, GitHost, HostFinder } from '@veranda/git-hosts';
import { hasCode } from '@veranda/krm';
import type { Clock, GitCache, GitCredential, GitCredentials } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import type { Repository } from '../catalog/repository';
import type { PublishMode, RepositorySettings } from '../records/repository-objects';

/** A branch of a remote, and how it is to be published to. */
export interface HostedBranch extends Pick<RepositorySettings, 'url' | 'branch' | 'publish'> {
  readonly credential: GitCredential | undefined;
}

/** How a branch is published to, and why. */
export interface Publishing {
  readonly mode: PublishMode;
  /** Undefined for a host whose API is not known, or cannot be used with the credential. */
  readonly host: GitHost | undefined;
  readonly rules: BranchRules | undefined;
}

/** For a decision. The rules may have changed a moment ago, and the credential may be one that can override them. */
export const NOW = 0;
/** For background work, which a thousand repositories must be able to afford. */
export const LATELY = 2 * 60 * 60_000;

/** The hosts of repositories, and what each says of a branch. */
export class Hosts {
  private readonly known = new LRUCache<
    string,
    { at: number; asked: Promise<Publishing>; last?: Publishing | undefined }
  >({ max: 10_000 });

  constructor(
    private readonly finder: HostFinder,
    private readonly git: GitCache,
    private readonly clock: Clock,
  ) {}

  of({ url, credential }: HostedBranch): Promise<GitHost | undefined> {
    return this.finder.find(url, () => this.git.apiAccess(url, credential));
  }

  /** From an answer of the host that is at most this old. It rejects if the host cannot be asked. */
  async publishingTo(place: HostedBranch, mostAgeMs: number): Promise<Publishing> {
    const key = keyOf(place);
    let entry = this.known.get(key);
    if (!entry || this.clock.now() - entry.at >= mostAgeMs) {
      entry = { at: this.clock.now(), asked: this.ask(place), last: entry?.last };
      this.known.set(key, entry);
    }
    try {
      entry.last = await entry.asked;
      return entry.last;
    } catch (error) {
      entry.at = Number.NEGATIVE_INFINITY;
      throw error;
    }
  }

  /** A choice needs no word from the host. */
  async modeOf(place: HostedBranch, mostAgeMs: number): Promise<PublishMode> {
    if (place.publish) return place.publish;
    // A host whose API has never answered still refuses a push that it forbids.
    return this.publishingTo(place, mostAgeMs).then(
      ({ mode }) => mode,
      (error) => (hasCode(error, 'host-unknown') ? 'push' : Promise.reject(error)),
    );
  }

  /** It contacts nothing. */
  lastKnown(place: HostedBranch): Publishing {
    return this.known.get(keyOf(place))?.last ?? { mode: place.publish ?? 'push', host: undefined, rules: undefined };
  }

  /** What will keep changes from the branch, each with its remedy. */
  async obstaclesTo({ mode, host, rules }: Publishing): Promise<string[]> {
    const isUnsigned = rules?.needsSignatures && !(await this.git.signs());
    return [
      ...(mode === 'push' && rules?.needsPullRequest
        ? [`${host?.name} protects the branch, and Veranda is set to push to it. Publish by pull request instead.`]
        : []),
      ...(rules?.lacks ?? []),
      ...(isUnsigned ? ['The branch takes only signed commits. Set `signing` in the config file.'] : []),
    ];
  }

  private async ask(place: HostedBranch): Promise<Publishing> {
    const host = await this.of(place);
    const rules = await host?.rulesOf(place.branch);
    return { host, rules, mode: place.publish ?? (rules?.needsPullRequest ? 'pull-request' : 'push') };
  }
}

function keyOf({ url, branch, credential, publish }: HostedBranch): string {
  return JSON.stringify([url, branch, credential?.name, publish]);
}

export function branchOf(
  { credentials }: { readonly credentials: GitCredentials },
  { settings }: Repository,
): HostedBranch {
  return { ...settings, credential: credentials.of(settings) };
}
