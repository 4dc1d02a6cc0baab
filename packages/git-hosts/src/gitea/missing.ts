import type { CommitStatus } from 'gitea-js';
import picomatch from 'picomatch';
import { present, WAITS } from '../shared/phrases';
import { allOf, type GiteaClient, itemsOf } from './client';
import type { BranchFacts } from './rules';

export async function missingReviews(
  { repos, where }: GiteaClient,
  number: number,
  { branch, protection }: BranchFacts,
): Promise<string[]> {
  if (!branch.protected) return [];
  const reviews = await allOf(itemsOf((page) => repos.repoListPullReviews(...where, number, page)));
  // Only the latest review of someone who may approve is official.
  const counted = reviews.filter(({ official, dismissed }) => official && !dismissed);
  const approvals = counted.filter(
    ({ state, stale }) => state === 'APPROVED' && !(stale && protection?.ignore_stale_approvals),
  );
  const left = (branch.required_approvals ?? 0) - approvals.length;
  const has = (wanted: string): boolean => counted.some(({ state }) => state === wanted);
  return present([
    left > 0 && WAITS.reviews(left),
    // Where the rule cannot be read, a reviewer's objection counts.
    has('REQUEST_CHANGES') && protection?.block_on_rejected_reviews !== false && WAITS.changes,
    has('REQUEST_REVIEW') && protection?.block_on_official_review_requests && WAITS.requested,
  ]);
}

export async function missingStatuses(
  { repos, where }: GiteaClient,
  commit: string,
  { branch }: BranchFacts,
): Promise<string[]> {
  if (!branch.enable_status_check) return [];
  const all = await allOf(itemsOf((page) => repos.repoListStatuses(...where, commit, page)));
  const latest = new Map(all.toSorted((a, b) => (a.id ?? 0) - (b.id ?? 0)).map((one) => [one.context ?? '', one]));
  // A rule that names no status wants all to pass, and at least one.
  const patterns = branch.status_check_contexts?.length ? branch.status_check_contexts : ['*'];
  return patterns.flatMap((pattern) => {
    const matching = [...latest].filter(([name]) => matches(pattern, name));
    if (matching.length === 0) return [pattern === '*' ? 'a status that passes' : WAITS.status(pattern, false)];
    return matching.flatMap(([name, one]) => (hasPassed(one) ? [] : [WAITS.status(name, one.status !== 'pending')]));
  });
}

function hasPassed({ status }: CommitStatus): boolean {
  return status === 'success' || status === 'skipped';
}

/** Gitea's patterns are globs in which slashes, parentheses and the like have no meaning. */
function matches(pattern: string, name: string): boolean {
  const plain = (text: string): string => text.replace(/[/().|+@"]|^!/g, (sign) => `%${sign.charCodeAt(0)};`);
  return pattern === name || (pattern !== '' && picomatch.isMatch(plain(name), plain(pattern)));
}
