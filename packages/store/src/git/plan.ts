import type { CommitSource, NewCommit } from './fast-import';
import type { Refs } from './refs';

/** Null deletes. */
export type PlannedUpdates = ReadonlyMap<string, CommitSource | null>;

/** One write, worked out from one state of the remote. */
export interface Plan<T> {
  /** With no updates, nothing is pushed. */
  readonly updates: PlannedUpdates;
  /** An updated ref that only ever moves forward or is deleted, so that it shows later whether this write landed. */
  readonly witness: string;
  readonly result: T;
}

export interface Written<T> {
  /** The remote just after the write. */
  readonly refs: Refs;
  readonly result: T;
}

export function isNewCommit(target: CommitSource | null | undefined): target is NewCommit {
  return typeof target === 'object' && target !== null;
}

/**
 * Joins plans for separate folders, all made from one state. Where several add a commit to one ref (the branch, or the
 * guard of a common folder), each goes on top of the one before, which is safe since it replaces only its own folder.
 */
export function chainPlans(plans: readonly Plan<unknown>[]): PlannedUpdates {
  const joined = new Map<string, CommitSource | null>();
  for (const { updates } of plans) {
    const rebased = new Map<CommitSource | null, NewCommit>();
    for (const [ref, target] of updates) {
      const earlier = joined.get(ref);
      if (isNewCommit(earlier) && isNewCommit(target)) {
        rebased.set(target, { ...target, parents: [earlier, ...target.parents.slice(1)] });
      }
    }
    // A tag moves with the commit that it names.
    for (const [ref, target] of updates) joined.set(ref, rebased.get(target) ?? target);
  }
  return joined;
}
