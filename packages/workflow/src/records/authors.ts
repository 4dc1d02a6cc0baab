import type { Actor, HistoryEntry } from '@veranda/store';

/** Everyone who had a hand in an unpublished revision, or in the work that it was copied from. */
export function authorsIn(steps: readonly HistoryEntry[]): Actor[] {
  return steps
    .filter(({ action }) => action !== 'rejected')
    .flatMap(({ actor, rewrittenBy = actor, sourceAuthors = [] }) => [actor, rewrittenBy, ...sourceAuthors]);
}

/** The author of what Veranda works out by itself for a rollout. */
export const ROLLOUT_KEEPER: Actor = { name: 'Veranda', email: 'rollouts@veranda.invalid' };
