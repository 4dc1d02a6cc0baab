import { BareRepository, type Comparison } from './bare-repository';
import type { HostAccount, HostedStatus, MergeMethod, Protection } from './host-under-test';

export const ACCOUNTS: readonly HostAccount[] = ['dev', 'veranda', 'colleague', 'reader'];

export interface Comment {
  readonly id: number;
  readonly author: HostAccount;
  body: string;
}

export interface Merge {
  /** Where the base moved to. */
  readonly commit: string;
  readonly method: MergeMethod;
  /** GitLab squashes first, and may then merge that commit. */
  readonly squashed?: string | undefined;
  readonly by: HostAccount;
  readonly at: string;
}

export interface Pull {
  readonly number: number;
  readonly author: HostAccount;
  readonly source: RepositoryModel;
  readonly head: string;
  readonly base: string;
  readonly createdAt: string;
  readonly reviews: Map<HostAccount, 'approved' | 'changes'>;
  readonly comments: Comment[];
  title: string;
  body: string;
  commit: string;
  state: 'open' | 'closed' | 'merged';
  isDraft: boolean;
  isQueued: boolean;
  hasOpenThread: boolean;
  merge?: Merge;
}

/** What the two hosts do differently in git. */
export interface Manners {
  /** Such as `refs/pull`. */
  readonly pullRefs: string;
  isDraftTitle(title: string): boolean;
  /** Makes the commits of a merge, without moving the base. */
  merge(repository: RepositoryModel, pull: Pull, method: MergeMethod, message: string): Omit<Merge, 'by' | 'at'>;
}

export interface Surroundings {
  readonly manners: Manners;
  now(): number;
  nextId(): number;
}

/** The rules that a pull request does not meet. */
export interface Unmet {
  readonly reviews: number;
  readonly changes: boolean;
  readonly statuses: readonly string[];
  readonly signatures: boolean;
  readonly threads: boolean;
  readonly upToDate: boolean;
}

/** What a host knows of one repository beside its git data. */
export class RepositoryModel {
  readonly id: number;
  readonly bare: BareRepository;
  readonly pulls: Pull[] = [];
  readonly protections = new Map<string, Protection>();
  onlyMethod: MergeMethod | undefined;
  readonly #statuses = new Map<string, Map<string, HostedStatus>>();
  readonly #comparisons = new Map<string, Comparison>();

  constructor(
    readonly path: string,
    folder: string,
    readonly host: Surroundings,
  ) {
    this.id = host.nextId();
    this.bare = new BareRepository(folder);
  }

  time(): string {
    return new Date(this.host.now()).toISOString();
  }

  /** Catches up with pushes, which may also have come straight to the folder. */
  noticePushes(): void {
    for (const pull of this.pulls.filter(({ state }) => state === 'open')) {
      const tip = pull.source.bare.tip(pull.head);
      if (!tip) pull.state = 'closed';
      else if (tip !== pull.commit) this.takeIn(pull, tip);
    }
  }

  takeIn(pull: Pull, commit: string): void {
    if (pull.source !== this) this.bare.git('fetch', '--quiet', pull.source.bare.folder, `refs/heads/${pull.head}`);
    this.bare.setRef(`${this.host.manners.pullRefs}/${pull.number}/head`, commit);
    Object.assign(pull, { commit, isQueued: false });
  }

  openFrom(source: RepositoryModel, head: string, base: string): Pull | undefined {
    return this.pulls.find(
      (pull) => pull.state === 'open' && pull.source === source && pull.head === head && pull.base === base,
    );
  }

  open(fields: Pick<Pull, 'author' | 'source' | 'head' | 'base' | 'title' | 'body'>): Pull {
    const commit = fields.source.bare.tip(fields.head);
    if (!commit) throw new Error(`There is no branch ${fields.head}.`);
    const pull: Pull = {
      ...fields,
      number: this.pulls.length + 1,
      createdAt: this.time(),
      reviews: new Map(),
      comments: [],
      commit,
      state: 'open',
      isDraft: this.host.manners.isDraftTitle(fields.title),
      isQueued: false,
      hasOpenThread: false,
    };
    this.takeIn(pull, commit);
    this.pulls.push(pull);
    return pull;
  }

  addComment(pull: Pull, author: HostAccount, body: string): Comment {
    const comment = { id: this.host.nextId(), author, body };
    pull.comments.push(comment);
    return comment;
  }

  statusesOf(commit: string): HostedStatus[] {
    return [...(this.#statuses.get(commit)?.values() ?? [])];
  }

  setStatus(commit: string, status: HostedStatus): void {
    this.#statuses.set(commit, (this.#statuses.get(commit) ?? new Map()).set(status.context, status));
  }

  compare({ base, commit }: Pick<Pull, 'base' | 'commit'>): Comparison {
    const tip = this.bare.tip(base) ?? '';
    const comparison = this.#comparisons.get(tip + commit) ?? this.bare.compare(tip, commit);
    this.#comparisons.set(tip + commit, comparison);
    return comparison;
  }

  unmet(pull: Pull): Unmet {
    const { reviews = 0, statuses = [], ...rule } = this.protections.get(pull.base) ?? {};
    const verdicts = [...pull.reviews.values()];
    const passed = this.statusesOf(pull.commit).filter(({ state }) => state === 'success');
    const { isBehind, signed } = this.compare(pull);
    return {
      reviews: Math.max(0, reviews - verdicts.filter((verdict) => verdict === 'approved').length),
      changes: reviews > 0 && verdicts.includes('changes'),
      statuses: statuses.filter((name) => !passed.some(({ context }) => context === name)),
      signatures: Boolean(rule.signatures) && signed.includes(false),
      threads: Boolean(rule.resolvedThreads) && pull.hasOpenThread,
      upToDate: Boolean(rule.upToDate) && isBehind,
    };
  }

  mayPush(account: HostAccount, branch: string): boolean {
    const protection = this.protections.get(branch);
    return account === 'dev' || (account !== 'reader' && (!protection || protection.allowPushes === true));
  }

  mayMerge(account: HostAccount, branch: string): boolean {
    return account === 'dev' || (account !== 'reader' && !this.protections.get(branch)?.onlyAdminsMerge);
  }

  merge(pull: Pull, method: MergeMethod, by: HostAccount, message = `Merge ${pull.head}`): Merge {
    if (pull.state !== 'open') throw new Error(`Pull request ${pull.number} is ${pull.state}.`);
    const before = this.bare.tip(pull.base) ?? '';
    const merge = { ...this.host.manners.merge(this, pull, method, message), by, at: this.time() };
    this.bare.git('update-ref', `refs/heads/${pull.base}`, merge.commit, before);
    Object.assign(pull, { state: 'merged', isQueued: false, merge });
    return merge;
  }
}
