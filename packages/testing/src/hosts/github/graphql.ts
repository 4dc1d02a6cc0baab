import type { HostAccount } from '../host-under-test';
import type { Pull, RepositoryModel } from '../model';
import { type Call, ok, type Reply, textOf } from '../routes';
import { allows } from './shapes';

/** Answers Veranda's operations by their names. It does not read their fields. */
export function answerGraphql(call: Call): Reply {
  const variables = (call.body.variables ?? {}) as Record<string, unknown>;
  const name = /^(?:query|mutation) (\w+)/.exec(textOf(call.body.query))?.[1];
  if (name === 'Viewer') return ok({ data: { viewer: { login: call.account } } });
  if (name === 'Enqueue') return enqueue(call, textOf(variables.id), variables.commit);
  const repository = call.repository(`${variables.owner}/${variables.repo}`);
  if (name === 'Branch') {
    const ref = protectionOf(call, repository, textOf(variables.ref).replace('refs/heads/', ''));
    return ok({ data: { repository: { ref } } });
  }
  if (name !== 'Standing') return ok({ errors: [{ message: `The double has no operation ${name}.` }] });
  const pull = repository.pulls[Number(variables.number) - 1];
  const facts = {
    viewerPermission: { dev: 'ADMIN', veranda: 'WRITE', colleague: 'WRITE', reader: 'READ' }[call.account],
    mergeCommitAllowed: allows(repository, 'merge'),
    squashMergeAllowed: allows(repository, 'squash'),
    rebaseMergeAllowed: allows(repository, 'rebase'),
    pullRequest: pull ? standingOf(call, repository, pull) : null,
  };
  const missing = { type: 'NOT_FOUND', path: ['repository', 'pullRequest'], message: 'No such pull request.' };
  return ok({ data: { repository: facts }, ...(!pull && { errors: [missing] }) });
}

/** An administrator passes every rule and is told that nothing is in the way, which is the worst case for a client. */
export function isBlocked(repository: RepositoryModel, pull: Pull, account: HostAccount): boolean {
  if (account === 'dev') return false;
  const { reviews, statuses, ...others } = repository.unmet(pull);
  const isUnmet = reviews > 0 || statuses.length > 0 || Object.values(others).includes(true);
  return isUnmet || !repository.mayMerge(account, pull.base);
}

function protectionOf({ account }: Call, repository: RepositoryModel, branch: string): object {
  const protection = repository.protections.get(branch);
  if (!protection || protection.ruleset) return { refUpdateRule: null, branchProtectionRule: null };
  const common = {
    requiredApprovingReviewCount: protection.allowPushes ? null : (protection.reviews ?? 0),
    requiredStatusCheckContexts: protection.statuses ?? [],
    requiresCodeOwnerReviews: false,
    requiresConversationResolution: protection.resolvedThreads ?? false,
    requiresLinearHistory: false,
  };
  const signatures = protection.signatures ?? false;
  const whole = {
    ...common,
    requiresApprovingReviews: !protection.allowPushes,
    requiresStatusChecks: Boolean(protection.statuses || protection.upToDate),
    requiresStrictStatusChecks: protection.upToDate ?? false,
    requiresCommitSignatures: signatures,
    lockBranch: false,
  };
  return {
    refUpdateRule: { ...common, viewerCanPush: repository.mayPush(account, branch), requiresSignatures: signatures },
    branchProtectionRule: account === 'dev' ? whole : null,
  };
}

function standingOf(call: Call, repository: RepositoryModel, pull: Pull): object {
  const protection = repository.protections.get(pull.base);
  const { hasConflicts, signed } = repository.compare(pull);
  const unmet = repository.unmet(pull);
  const isChecking = call.isChecking();
  const decision = unmet.changes ? 'CHANGES_REQUESTED' : unmet.reviews > 0 ? 'REVIEW_REQUIRED' : 'APPROVED';
  const verdicts = {
    UNKNOWN: isChecking,
    DIRTY: hasConflicts,
    BEHIND: unmet.upToDate,
    BLOCKED: isBlocked(repository, pull, call.account),
    CLEAN: true,
  };
  const nodes = repository
    .statusesOf(pull.commit)
    .map(({ context, state }) => ({ context, state: state.toUpperCase() }));
  const statusCheckRollup = nodes.length > 0 ? { contexts: { pageInfo: { hasNextPage: false }, nodes } } : null;
  const reviews = [...pull.reviews.values()].map((verdict) =>
    verdict === 'approved' ? 'APPROVED' : 'CHANGES_REQUESTED',
  );
  return {
    id: `${repository.path}#${pull.number}`,
    state: pull.state.toUpperCase(),
    isDraft: pull.isDraft,
    headRefOid: pull.commit,
    baseRefName: pull.base,
    mergeable: isChecking ? 'UNKNOWN' : hasConflicts ? 'CONFLICTING' : 'MERGEABLE',
    mergeStateStatus: Object.entries(verdicts).find(([, holds]) => holds)?.[0],
    reviewDecision: protection?.reviews && !protection.ruleset ? decision : null,
    isMergeQueueEnabled: protection?.queue ?? false,
    isInMergeQueue: pull.isQueued,
    baseRef: protectionOf(call, repository, pull.base),
    latestOpinionatedReviews: { nodes: reviews.map((state) => ({ state })) },
    reviewThreads: { nodes: pull.hasOpenThread ? [{ isResolved: false }] : [] },
    commits: { nodes: signed.map((isValid) => ({ commit: { signature: isValid ? { isValid } : null } })) },
    head: { nodes: [{ commit: { statusCheckRollup } }] },
  };
}

function enqueue(call: Call, id: string, commit: unknown): Reply {
  const [path = '', number] = id.split('#');
  const repository = call.repository(path);
  const pull = call.pull(repository, number);
  const hasQueue = repository.protections.get(pull.base)?.queue;
  if (!hasQueue || commit !== pull.commit || isBlocked(repository, pull, call.account)) {
    const error = { type: 'UNPROCESSABLE', path: ['enqueuePullRequest'], message: 'It cannot join the queue.' };
    return ok({ data: { enqueuePullRequest: null }, errors: [error] });
  }
  pull.isQueued = true;
  return ok({ data: { enqueuePullRequest: { clientMutationId: null } } });
}
