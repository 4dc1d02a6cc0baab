/** REST tells a branch's classic protection only to administrators, and has no word of threads or queues. */
const PROTECTION = `fragment Protection on Ref {
  refUpdateRule {
    viewerCanPush requiredApprovingReviewCount requiredStatusCheckContexts requiresCodeOwnerReviews
    requiresConversationResolution requiresLinearHistory requiresSignatures
  }
  branchProtectionRule {
    requiresApprovingReviews requiredApprovingReviewCount requiresStatusChecks requiredStatusCheckContexts
    requiresStrictStatusChecks requiresCodeOwnerReviews requiresConversationResolution requiresLinearHistory
    requiresCommitSignatures lockBranch
  }
}`;

interface CommonRule {
  readonly requiredApprovingReviewCount: number | null;
  readonly requiredStatusCheckContexts: readonly (string | null)[] | null;
  readonly requiresCodeOwnerReviews: boolean;
  readonly requiresConversationResolution: boolean;
  readonly requiresLinearHistory: boolean;
}

export interface Protection {
  /** What everyone may see. */
  readonly refUpdateRule: (CommonRule & { viewerCanPush: boolean; requiresSignatures: boolean }) | null;
  /** What administrators may see, also of rules that do not bind them. */
  readonly branchProtectionRule:
    | (CommonRule & {
        requiresApprovingReviews: boolean;
        requiresStatusChecks: boolean;
        requiresStrictStatusChecks: boolean;
        requiresCommitSignatures: boolean;
        lockBranch: boolean;
      })
    | null;
}

export const BRANCH_QUERY = `query Branch($owner: String!, $repo: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) { ref(qualifiedName: $ref) { ...Protection } }
}
${PROTECTION}`;

export interface BranchAnswer {
  readonly repository: { readonly ref: Protection | null };
}

export const STANDING_QUERY = `query Standing($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    viewerPermission mergeCommitAllowed squashMergeAllowed rebaseMergeAllowed
    pullRequest(number: $number) {
      id state isDraft headRefOid baseRefName mergeable mergeStateStatus reviewDecision
      isMergeQueueEnabled isInMergeQueue
      baseRef { ...Protection }
      latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { state } }
      reviewThreads(last: 100) { nodes { isResolved } }
      commits(last: 100) { nodes { commit { signature { isValid } } } }
      head: commits(last: 1) {
        nodes { commit { statusCheckRollup { contexts(first: 100) {
          pageInfo { hasNextPage }
          nodes { ... on StatusContext { context state } ... on CheckRun { name conclusion } }
        } } } }
      }
    }
  }
}
${PROTECTION}`;

export interface Nodes<T> {
  readonly nodes: readonly (T | null)[] | null;
}

export type Check = { context: string; state: string } | { name: string; conclusion: string | null };

export interface PullRequestFacts {
  readonly id: string;
  readonly state: 'OPEN' | 'CLOSED' | 'MERGED';
  readonly isDraft: boolean;
  readonly headRefOid: string;
  readonly baseRefName: string;
  readonly mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  readonly mergeStateStatus: string;
  readonly reviewDecision: 'APPROVED' | 'CHANGES_REQUESTED' | 'REVIEW_REQUIRED' | null;
  readonly isMergeQueueEnabled: boolean;
  readonly isInMergeQueue: boolean;
  readonly baseRef: Protection | null;
  readonly latestOpinionatedReviews: Nodes<{ state: string }> | null;
  readonly reviewThreads: Nodes<{ isResolved: boolean }>;
  readonly commits: Nodes<{ commit: { signature: { isValid: boolean } | null } }>;
  readonly head: Nodes<{
    commit: { statusCheckRollup: { contexts: Nodes<Check> & { pageInfo: { hasNextPage: boolean } } } | null };
  }>;
}

export interface StandingAnswer {
  readonly repository: {
    /** Null for an app. */
    readonly viewerPermission: string | null;
    readonly mergeCommitAllowed: boolean;
    readonly squashMergeAllowed: boolean;
    readonly rebaseMergeAllowed: boolean;
    readonly pullRequest: PullRequestFacts;
  };
}

export const ENQUEUE_MUTATION = `mutation Enqueue($id: ID!, $commit: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $commit }) { clientMutationId }
}`;

/** Unlike REST's `/user`, this also answers an app. */
export const VIEWER_QUERY = 'query Viewer { viewer { login } }';
