export type HostKind = 'github' | 'gitlab' | 'gitea';

export interface PullRequest {
  readonly number: number;
  /** Its page on the host. */
  readonly url: string;
  readonly title: string;
  readonly body: string;
  /** An account's name. */
  readonly author: string;
  readonly state: 'open' | 'closed' | 'merged';
  /** The branch that it is for. */
  readonly base: string;
  /** The branch that it is from, and that branch's commit as the host last saw it. */
  readonly head: string;
  readonly commit: string;
  /** Whether `head` is in another repository, or in one that is gone. */
  readonly isFork: boolean;
  /** Once merged: the last commit that the merge put on `base`, whether by merge, squash or rebase. */
  readonly merge?: { readonly commit: string; readonly at: string; readonly by: string | undefined } | undefined;
}

/** What a branch demands, and how the credential stands to that. */
export interface BranchRules {
  /** The credential may not push to it, or it requires reviews, statuses or a merge queue. */
  readonly needsPullRequest: boolean;
  /** False also where the host does not tell this credential. */
  readonly needsSignatures: boolean;
  /** What publishing takes and the credential may not do, each as a sentence with its remedy. */
  readonly lacks: readonly string[];
}

export interface Description {
  readonly title: string;
  /** Markdown of at most `mostCharacters`. */
  readonly body: string;
}

/** Why a pull request is not merged yet. */
export interface Waiting {
  /** Phrases that follow "It waits for", such as `1 approving review` or `the status ci/test`. Empty if it can be merged. */
  readonly waitsFor: readonly string[];
  /** Whether the host wants the head brought up to date with the base. */
  readonly isBehind: boolean;
}

export interface CommitStatus {
  readonly context: string;
  readonly state: 'pending' | 'success' | 'failure';
  /** Cut to the host's limit. */
  readonly description: string;
  readonly url?: string | undefined;
}

export interface CommentOptions {
  /** Adds none where there is none yet. */
  readonly onlyUpdate?: boolean;
}

/**
 * One repository on a git host, through the host's API. Failures are `VerandaError`s: `host-refused` for what the token
 * may not do, `rate-limited` with `retryAt`, and `host-unreachable`. None holds the token.
 */
export interface GitHost {
  readonly kind: HostKind;
  /** For messages, such as `GitHub` or `Forgejo`. */
  readonly name: string;
  /** The longest description or comment that it takes. */
  readonly mostCharacters: number;

  /** A branch that does not exist yet needs nothing. */
  rulesOf(branch: string): Promise<BranchRules>;

  /** All open ones for a branch, newest first. Asking again costs as little as the host allows. */
  listOpen(base: string): Promise<PullRequest[]>;
  get(number: number): Promise<PullRequest>;
  /** The newest from a branch of this repository, in any state, even if that branch has been deleted. */
  find(head: string, base: string): Promise<PullRequest | undefined>;

  /** Gives the open one from this head, if there is one already. */
  open(head: string, base: string, description: Description): Promise<PullRequest>;
  /** Without a title, it keeps the one that it has. */
  describe(
    number: number,
    description: Omit<Description, 'title'> & { readonly title?: string | undefined },
  ): Promise<void>;
  /** Gives it as it is afterwards: still merged if it was, and still closed if the host cannot reopen it. */
  setState(number: number, state: 'open' | 'closed'): Promise<PullRequest>;

  /**
   * Merges it if its head is still `commit` and the branch's rules are met, even where the token could override them.
   * Where the branch has a merge queue, it joins that and waits. One that is merged already is given as it is.
   * `confirm` runs once the host is ready, just before it is asked, and calls the merge off by rejecting.
   */
  merge(
    number: number,
    commit: string,
    description: Description,
    confirm?: () => Promise<void>,
  ): Promise<PullRequest | Waiting>;

  setStatus(commit: string, status: CommitStatus): Promise<void>;
  /** Keeps one comment by this account for each `marker`, which is updated in place if it differs. */
  comment(number: number, marker: string, body: string, options?: CommentOptions): Promise<void>;
}
