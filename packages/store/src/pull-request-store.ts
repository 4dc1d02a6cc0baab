import type { Actor, HistoryEntry, RevisionKey, StoredRevision, Write } from './package-store';
import type { Snapshot } from './snapshot';

/** Where the branches lie that Veranda makes for pull requests. */
export const REQUEST_BRANCHES = 'veranda-pr/';

/** A host with no API gives no number. */
export interface PullRequestLink {
  readonly number: number | null;
  readonly url: string | null;
}

/** What a proposal, or a proposed deletion, would do to the branch. */
export interface Effect {
  /** Opaque, and equal for equal changes. */
  readonly content: string;
  /** False if the branch has it already. */
  readonly changesBranch: boolean;
}

/** The branch of a pull request, as it is now. */
export interface Head {
  readonly commit: string;
  /** Where it meets the registered branch. */
  readonly base: string;
  /** What it has for each package that was asked about, in the terms of `Effect.content`. */
  readonly contents: ReadonlyMap<string, string>;
  /** What it changes outside those packages, from the git root. */
  readonly strays: readonly string[];
}

/** What the branch of a pull request is to hold. */
export interface Assembly {
  readonly branch: string;
  /** The commit that it has now, whose changes the caller has taken into account. */
  readonly seen: string | undefined;
  /** At most one of each package. One that would undo something on the branch is left out. */
  readonly revisions: readonly Pick<Write, 'key' | 'version'>[];
  /** The packages that it was last assembled for. */
  readonly formerPackages: readonly string[];
  /** Whether to start from the newest commit of the registered branch even where an older one would do. */
  readonly catchesUp: boolean;
  /** Whether to drop all that it has, as when that holds commits which were purged. */
  readonly startsAfresh: boolean;
  readonly actor: Actor;
  readonly title: string;
  /** What its commit says below that. */
  readonly reason?: string | undefined;
}

/** How a change reached the branch without Veranda's pushing it. */
export interface Landing {
  /** The last commit that the merge put on the branch, and the branch just before the first. */
  readonly commit: string;
  readonly before: string;
  /** Higher for a later merge. */
  readonly position: number;
  /** How many it put there. */
  readonly commits: number;
  readonly by: Actor;
  readonly at: string;
}

/** A commit of the branch that may have brought a change. */
export interface Candidate {
  readonly commit: string;
  /** Whether git's own history says that it merged the revision, or the pull request. */
  readonly merges: 'revision' | 'head' | undefined;
  /** Whether it is a copy of one of their commits, as a rebase makes. */
  readonly isCopy?: boolean;
}

export interface Finish extends Write {
  readonly landing: Pick<Landing, 'commit' | 'before'>;
  readonly link?: PullRequestLink | undefined;
}

/** A change to the plain package that was merged on the host, whose commits therefore do not name it. */
export interface MergedChange extends Pick<Landing, 'commit' | 'before'> {
  readonly workspace: string;
  readonly link?: PullRequestLink | undefined;
  /** Newest first, from its approval. */
  readonly steps: readonly Pick<HistoryEntry, 'action' | 'actor' | 'at' | 'message'>[];
}

/** A pull request that Veranda did not open. */
export interface ForeignRequest {
  readonly number: number;
  readonly url: string;
  /** Undefined for a fork's. */
  readonly branch: string | undefined;
  readonly commit: string;
  /** Once it is merged: the last commit that it put on the branch. */
  readonly merge?: string | undefined;
  /** Without a merge. It then stays listed only while it has edits that were not pushed. */
  readonly isClosed?: boolean;
}

/** What git does not say. */
export interface HostNews {
  readonly merged: readonly MergedChange[];
  readonly foreign: readonly ForeignRequest[];
}

/** The git side of pull requests. It never writes to the registered branch. */
export interface PullRequestStore {
  tell(news: Partial<HostNews>): Promise<void>;
  /** Other people's pull requests that change the registered directory, as revisions of `.`. `list` leaves them out. */
  foreign(): Promise<readonly StoredRevision[]>;
  /** The numbers of those that have edits which were not pushed. */
  edited(): Promise<number[]>;

  /** The newest commit of the registered branch. */
  tip(): Promise<string>;
  isOnBranch(commit: string): Promise<boolean>;
  effectOf(key: RevisionKey): Promise<Effect>;
  /** What the registered branch has for a kpt package, in the terms of `Effect.content`. */
  contentAt(name: string, commit?: string): Promise<string>;
  snapshotAt(commit: string): Promise<Snapshot>;

  head(branch: string, packages: readonly string[]): Promise<Head | undefined>;
  /** Adds to the branch. It is only ever rewritten while nobody else has pushed to it. */
  assemble(assembly: Assembly): Promise<Head>;
  /** Saves onto a draft or a proposal what others have pushed to its pull request, in their name. */
  adopt(write: Pick<Write, 'key' | 'version'>, head: Head): Promise<void>;
  /** Leaves a branch that has moved on from `commit`. */
  removeBranch(branch: string, commit: string): Promise<void>;

  /** The commits that have changed a revision's files since it began, oldest first, and that no revision claims. */
  candidates(key: RevisionKey, head: { branch: string; commit: string } | undefined): Promise<readonly Candidate[]>;
  /** Undefined if the branch lacks the commit. `head` is the pull request's branch, and `workspace` its draft's. */
  landingAt(commit: string, of: { head?: string; workspace?: string }): Promise<Landing | undefined>;
  /** Gives a kpt proposal its number and tag, as its package reached the branch. */
  finish(write: Finish): Promise<StoredRevision>;
  /** Takes away what is left of a revision whose deletion has reached the branch. */
  finishDeletion(key: RevisionKey, actor: Actor): Promise<void>;
}
