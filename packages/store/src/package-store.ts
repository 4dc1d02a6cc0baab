import type { Files } from '@veranda/krm';
import type { Commits } from './git-store/commits';
import type { PullRequestLink, PullRequestStore } from './pull-request-store';
import type { Snapshot } from './snapshot';
import type { Versions } from './upstream/versions';

/** Where a draft keeps its open conflicts. kpt and Porch would parse a name that ended in .json. */
export const MERGE_RECORD = '.veranda-merge';

export type Lifecycle = 'Draft' | 'Proposed' | 'Published' | 'DeletionProposed';

export interface Actor {
  readonly name: string;
  readonly email: string;
}

/** Names a revision inside one repository, from draft to published. */
export interface RevisionKey {
  readonly package: string;
  readonly workspace: string;
}

/** Where a package's files lie in git, as a Kptfile's `upstreamLock.git` records it. */
export interface GitLock {
  readonly repo: string;
  readonly directory: string;
  readonly ref: string;
  readonly commit: string;
}

export interface StoredRevision extends RevisionKey {
  /** As in Porch: 0 until published, and -1 for the branch's content or a tag that is not a number. */
  readonly revision: number;
  readonly lifecycle: Lifecycle;
  /** Opaque. It changes with every write to the revision, and every write must name it. */
  readonly version: string;
  /** Whether this is the pseudo revision: the package as it stands on the repository's branch. */
  readonly onBranch: boolean;
  /**
   * Whether its package is `.` with no Kptfile: all that lies outside the kpt packages. Its files are read through
   * `snapshots`, and a write names the paths that it is about. It has no numbers, and each commit is a past revision.
   */
  readonly isPlain?: boolean;
  /** For a plain draft, which has no Kptfile to tell it. */
  readonly hasMergeRecord?: boolean;
  /** The pull request that published it, or that it is. */
  readonly pullRequest?: PullRequestLink | undefined;
  /** For a pull request that someone else opened, which is plain and may also change kpt packages. */
  readonly foreign?: { readonly base: string };
  /** Whether it comes from a fork, so that anyone may have written it. */
  readonly isUntrusted?: boolean;
  /** In git: the id of the package's tree, which is equal for equal files. */
  readonly tree?: string;
  /** What a clone of this revision records as its upstream. `directory` counts from the git root. */
  readonly lock: GitLock;
  /** The root Kptfile's text, so that lists need no other file. From Porch, it may hold only what Porch lists. */
  readonly kptfile: string;
  /** The last write; for a published revision, the approval. */
  readonly updatedBy: Actor;
  readonly updatedAt: string;
}

/**
 * How a draft came to be, in the terms of Porch's tasks. In git, a `source` that lacks something which the branch has
 * is refused with the code `stale-version`, or `stale-draft` if it is a draft.
 */
export type Origin =
  | { readonly type: 'init'; readonly description?: string }
  | { readonly type: 'edit'; readonly source: StoredRevision }
  | { readonly type: 'clone'; readonly upstream: GitLock }
  | {
      readonly type: 'upgrade';
      readonly source: StoredRevision;
      readonly oldUpstream: GitLock | undefined;
      readonly newUpstream: GitLock;
      readonly strategy: string;
    };

/** Every change names the version that its author saw. Another version is refused with the code `stale-version`. */
export interface Write {
  readonly key: RevisionKey;
  readonly version: string;
  readonly actor: Actor;
  /** Why, in the user's words. */
  readonly message?: string;
}

export interface Content {
  readonly files: Files;
  /** In a plain package: those of these paths that `files` lacks are deleted. Any other file stays as it is. */
  readonly paths?: readonly string[] | undefined;
}

export interface NewDraft extends Content {
  readonly key: RevisionKey;
  readonly origin: Origin;
  readonly actor: Actor;
  readonly message?: string | undefined;
  /** Who wrote the unpublished work that it was made from. */
  readonly sourceAuthors?: Actor[] | undefined;
}

export interface Save extends Write, Content, Pick<NewDraft, 'sourceAuthors'> {
  /** The mark of the baseline that these files have taken in. */
  readonly caughtUpWith?: string | undefined;
  /** Saves onto a proposal, which stays one. Porch refuses it. */
  readonly amendsProposal?: boolean;
}

export interface Step extends Write {
  readonly to: Lifecycle;
  /** Whether a proposal goes back to draft for more work, without being rejected. */
  readonly reopens?: boolean;
  /** On proposing: the digests of the remote bases that can move under it. */
  readonly bases?: string[] | undefined;
  /** For a plain package: the mark of the branch against which the approval was checked. Any other is `branch-moved`. */
  readonly onto?: string | undefined;
}

export interface DeletionRequest {
  readonly actor: Actor;
  readonly at: string;
  readonly message: string;
}

/** What a draft is a change against, and what is published now. */
export interface Baseline {
  /** Undefined where the package was, or is, not published. */
  readonly began: Files | undefined;
  readonly current: Files | undefined;
  /** Whether the two differ, in which case approving is refused with the code `stale-draft`. */
  readonly stale: boolean;
  /** Opaque name of `current`, for `save` to record that the draft has caught up with it. */
  readonly mark: string;
}

/** The whole repository in the states that matter to a revision. */
export interface Surroundings {
  readonly own: Snapshot;
  /** What a draft is a change against, or what the branch held before a published change. */
  readonly before: Snapshot;
  /** The branch now, and its mark. */
  readonly current: Snapshot;
  readonly mark: string;
}

export interface HistoryEntry {
  /** The revision's version after this step; `readFiles` accepts it. */
  readonly version: string;
  readonly action: 'created' | 'saved' | 'proposed' | 'rejected' | 'reopened' | 'approved';
  readonly actor: Actor;
  readonly at: string;
  readonly message: string;
  /** Whether this step took in what had been published since the draft began. */
  readonly caughtUp: boolean;
  /** In git: who amended or rebased this step's commit, which keeps its author. */
  readonly rewrittenBy?: Actor;
  /** On the step that created it: as in `NewDraft`. */
  readonly sourceAuthors?: Actor[] | undefined;
  /** On the step that proposed it: as in `Step`. */
  readonly bases?: string[] | undefined;
  /** In Porch, which renders every save itself: its words if that render failed. */
  readonly renderFailure?: string;
}

/** The revisions of one repository. A write resolves only once the remote holds it, and `list` then shows it. */
export interface PackageStore {
  /** In git: the order of its commits, and the tags that are no revisions. */
  readonly versions?: Versions;
  /** In git. */
  readonly commits?: Commits;
  /** In git. */
  readonly pullRequests?: PullRequestStore;

  /** The revisions as last seen. Contacts the remote only if it has never been read. */
  list(): Promise<readonly StoredRevision[]>;
  /** Catches up with the remote. */
  refresh(): Promise<void>;
  /** Calls back whenever `list` has changed. Returns the function that stops it. */
  watch(listener: () => void): () => void;

  /** The files of a revision, now or at one of its earlier versions. */
  readFiles(key: RevisionKey, version?: string): Promise<Files>;
  /** In git. With `version`, `own` is as the revision was then. */
  snapshots?(key: RevisionKey, version?: string): Promise<Surroundings>;
  /** In git: the commits of the branch as past revisions of the plain package, newest first. `list` leaves them out. */
  pastChanges?(): Promise<readonly StoredRevision[]>;
  /** In Porch, whose git may be out of reach: a package's files at a commit, if it or this server still has them. */
  filesAtCommit?(key: RevisionKey, commit: string): Promise<Files | undefined>;
  /** The steps that made a revision, newest first. With `file`, only the steps that changed that file. */
  history(key: RevisionKey, file?: string): Promise<readonly HistoryEntry[]>;
  /** For a draft or a proposal. */
  baseline(key: RevisionKey): Promise<Baseline>;
  /** The files outside its package, from the git root, that a draft or proposal changes. They block its approval. */
  outsideChanges(key: RevisionKey): Promise<readonly string[]>;
  /** In git: why publishing a draft or proposal could bring back what a force-push purged, with the remedy. */
  purgeFault?(key: RevisionKey): Promise<string | undefined>;
  /** For a published revision: what its approval replaced. Undefined if the package was new. */
  heldBefore(key: RevisionKey): Promise<Files | undefined>;
  /** Who proposed a revision's deletion, and why. Undefined if nobody has, or if another tool did. */
  deletionRequest(key: RevisionKey): Promise<DeletionRequest | undefined>;

  create(draft: NewDraft): Promise<StoredRevision>;
  /** Replaces a draft's files. Unchanged files make no new version, unless `caughtUpWith` is given. */
  save(write: Save): Promise<StoredRevision>;
  /** Moves the outside changes to a branch of their own, which the step's message names. */
  setAside(write: Write): Promise<StoredRevision>;
  /** Draft to Proposed, Proposed to Draft or Published, Published to DeletionProposed and back. */
  changeLifecycle(step: Step): Promise<StoredRevision>;
  /** Removes a draft, a proposal, or a revision whose deletion was proposed. */
  remove(write: Write): Promise<void>;

  close(): Promise<void>;
}
