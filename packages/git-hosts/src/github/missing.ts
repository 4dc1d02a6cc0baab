import { present, WAITS } from '../shared/phrases';
import type { Demands } from './demands';
import type { Nodes, PullRequestFacts } from './queries';

const PASSED = ['SUCCESS', 'NEUTRAL', 'SKIPPED'];
const UNDER_WAY = ['PENDING', 'EXPECTED'];

/** Works from the rules as well as from GitHub's verdict, which may be milder for a token that can bypass them. */
export function missingOf(pull: PullRequestFacts, demands: Demands): string[] {
  const isUnsigned = listOf(pull.commits).some(({ commit }) => !commit.signature?.isValid);
  return present([
    pull.isDraft && WAITS.draft,
    pull.mergeable === 'CONFLICTING' && WAITS.conflicts,
    ...missingReviews(pull, demands),
    ...missingStatuses(pull, demands),
    demands.threads && listOf(pull.reviewThreads).some(({ isResolved }) => !isResolved) && WAITS.threads,
    demands.signatures && isUnsigned && WAITS.signatures,
    demands.isLocked && 'the base branch to be unlocked',
    // A queue brings it up to date.
    pull.mergeStateStatus === 'BEHIND' && !pull.isMergeQueueEnabled && WAITS.update,
  ]);
}

function missingReviews(pull: PullRequestFacts, demands: Demands): string[] {
  const states = listOf(pull.latestOpinionatedReviews).map(({ state }) => state);
  const left = demands.reviews - states.filter((state) => state === 'APPROVED').length;
  const other = demands.codeOwners ? WAITS.codeOwner : WAITS.review;
  const wantsChanges = demands.reviews > 0 && states.includes('CHANGES_REQUESTED');
  return present([
    left > 0 ? WAITS.reviews(left) : pull.reviewDecision === 'REVIEW_REQUIRED' && other,
    (wantsChanges || pull.reviewDecision === 'CHANGES_REQUESTED') && WAITS.changes,
  ]);
}

function missingStatuses(pull: PullRequestFacts, demands: Demands): string[] {
  const contexts = listOf(pull.head)[0]?.commit.statusCheckRollup?.contexts;
  const checks = listOf(contexts).map((check) =>
    'context' in check ? check : { context: check.name, state: check.conclusion ?? 'PENDING' },
  );
  // A check may be hidden from the token, or be on a further page. GitHub's verdict then stands for it.
  const isPartial = contexts?.pageInfo.hasNextPage || contexts?.nodes?.includes(null);
  return demands.statuses.flatMap((name) => {
    const states = checks.filter(({ context }) => context === name).map(({ state }) => state);
    if (states.length === 0) return isPartial && pull.mergeStateStatus !== 'BLOCKED' ? [] : [WAITS.status(name, false)];
    const open = states.filter((state) => !PASSED.includes(state));
    // A check that ran again is listed with its earlier runs.
    if (open.length === 0 || (open.length < states.length && pull.mergeStateStatus !== 'BLOCKED')) return [];
    return [WAITS.status(name, !open.some((state) => UNDER_WAY.includes(state)))];
  });
}

function listOf<T>(connection: Nodes<T> | null | undefined): T[] {
  return (connection?.nodes ?? []).filter((node) => node !== null);
}
