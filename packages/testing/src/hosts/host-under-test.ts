/** `dev` owns and administers every repository. `veranda` and `colleague` may write to it, and `reader` only read. */
export type HostAccount = 'dev' | 'veranda' | 'colleague' | 'reader';
export type MergeMethod = 'merge' | 'squash' | 'rebase' | 'fast-forward';
export type StatusState = 'pending' | 'success' | 'failure';

/** A git host for tests: the real Gitea, or a double of GitHub or GitLab. */
export interface HostUnderTest {
  readonly kind: 'github' | 'gitlab' | 'gitea';
  /** Its web address. */
  readonly server: string;
  /** Each serves the API, and git as the password of any user name. */
  readonly tokens: Readonly<Record<HostAccount, string>>;
  /** The private authority of its certificate, if it serves HTTPS. */
  readonly caFile: string | undefined;
  /** The file of a private SSH key whose signatures it accepts. */
  signingKey(): string;
  /** An empty, private one of `dev`. On GitLab, a name with slashes lies in subgroups. */
  createRepository(name?: string): Promise<HostedRepository>;
  stop(): Promise<void>;
}

/** Any protection refuses pushes by `veranda` and `colleague`, unless it has `allowPushes`. */
export interface Protection {
  readonly reviews?: number;
  /** On GitLab, the jobs of a pipeline that must pass. */
  readonly statuses?: readonly string[];
  readonly signatures?: boolean;
  readonly upToDate?: boolean;
  readonly onlyAdminsMerge?: boolean;
  readonly allowPushes?: boolean;
  /** Only on the doubles. */
  readonly resolvedThreads?: boolean;
  /** A merge queue or train. Only on the doubles. */
  readonly queue?: boolean;
  /** On GitHub, a ruleset in place of classic protection. */
  readonly ruleset?: boolean;
}

export interface CommitOptions {
  /** The branch that a new one starts from, `main` unless given. */
  readonly from?: string;
  readonly signed?: boolean;
}

export interface HostedBranches {
  /** Its address for git. A double answers from the test's own process, so a call of git there must not block. */
  readonly url: string;
  /** The bare repository. On a double, pushing to it passes all protection. On Gitea it is only to be read. */
  readonly folder: string;
  /** Pushes one commit as `colleague`, and gives its id. Null deletes a file. */
  commit(branch: string, files: Record<string, string | null>, options?: CommitOptions): Promise<string>;
  tip(branch: string): string | undefined;
  deleteBranch(branch: string): Promise<void>;
}

export interface HostedFork extends HostedBranches {
  /** Opens one for the repository that it is a fork of, and gives its number. */
  openPullRequest(head: string, base?: string, title?: string): Promise<number>;
}

export interface HostedPullRequest {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly author: string;
  readonly head: string;
  readonly base: string;
  readonly state: 'open' | 'closed' | 'merged';
  readonly isDraft: boolean;
}

export interface HostedComment {
  readonly author: string;
  readonly body: string;
}

export interface HostedStatus {
  readonly context: string;
  readonly state: StatusState;
  readonly description: string;
}

/** What people do on the host. They are `colleague`, except that `dev` merges, and reviews what `colleague` opened. */
export interface HostedRepository extends HostedFork {
  protect(branch: string, protection?: Protection): Promise<void>;
  /** GitHub has no setting for `fast-forward`, and on GitLab `rebase` means the same. */
  allowOnly(method: MergeMethod): Promise<void>;
  fork(): Promise<HostedFork>;
  approve(number: number): Promise<void>;
  requestChanges(number: number): Promise<void>;
  addComment(number: number, body: string): Promise<void>;
  setStatus(commit: string, context: string, state: StatusState): Promise<void>;
  /** Merges whether or not reviews and statuses are missing. */
  mergeAsPerson(number: number, method?: MergeMethod, options?: { deleteHead?: boolean }): Promise<void>;
  close(number: number): Promise<void>;
  /** In any state, oldest first. */
  pullRequests(): Promise<HostedPullRequest[]>;
  comments(number: number): Promise<HostedComment[]>;
  /** The latest of each context. */
  statuses(commit: string): Promise<HostedStatus[]>;
}
