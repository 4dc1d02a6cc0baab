import type { Actor, HistoryEntry } from '@veranda/store';

/** Everyone who had a hand in an unpublished revision, or in the work that it was copied from. */
export function authorsIn(steps: readonly HistoryEntry[]): Actor[] {
  return steps
    .filter(({ action }) => action !== 'rejected')
    .flatMap(({ actor, rewrittenBy = actor, sourceAuthors = [] }) => [actor, rewrittenBy, ...sourceAuthors]);
}

/** The author of what Veranda works out and notes by itself. */
export const RECORD_KEEPER: Actor = { name: 'Veranda', email: 'records@veranda.invalid' };
