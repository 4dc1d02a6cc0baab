import { comparePaths, type Files, KPTFILE, remembered } from '@veranda/krm';
import {
  type Change,
  type Conflict,
  diffPackages,
  type MergeResult,
  mergePackages,
  type Notice,
  type Sides,
  type Subject,
  subjectKey,
} from '@veranda/merge';
import type { OpenMerge } from './merge-record';
import { secretsInMerge } from './merge-secrets';
import { conflictOf } from './overwrite';
import { withAuthors } from './side-names';
import { overlap } from './subjects';

/** The merge before any choice, which several steps of one upgrade look at. */
export const mergeUndecided = remembered((sources: Sides<Files>): MergeResult => mergePackages(sources));

/** The merge of the sources under the choices so far, with the local side wherever there is none. */
export const mergedOf = remembered((merge: OpenMerge): MergeResult => {
  const { sources, resolutions, coarse } = merge;
  return Object.keys(resolutions).length === 0 ? undecided(merge) : mergePackages(sources, { resolutions, coarse });
});

function undecided({ sources, coarse }: OpenMerge): MergeResult {
  return coarse ? mergePackages(sources, { coarse }) : mergeUndecided(sources);
}

/**
 * The same, with the conflicts that people see. An overwrite waits for the conflict that it lies in, and then takes
 * that one's place if it is about the same thing, so that a choice which the render undoes never counts as made.
 */
export const resultOf = remembered((merge: OpenMerge): MergeResult => {
  const { conflicts: all, ...rest } = mergedOf(merge);
  const disputes = all.filter(({ id }) => !merge.moot.includes(id));
  const isAboutData = ({ kind }: Conflict): boolean => kind !== 'comment' && kind !== 'location';
  const waiting = disputes.filter((conflict) => !conflict.resolution && isAboutData(conflict));
  const overwrites = merge.overwrites
    .filter(({ subject }) => !waiting.some((one) => overlap(one, subject)))
    .map(conflictOf);
  const replaced = new Set(overwrites.map(subjectKey));
  const conflicts = [...disputes.filter((one) => !isAboutData(one) || !replaced.has(subjectKey(one))), ...overwrites];
  const sorted = conflicts.toSorted((a, b) => comparePaths(a.file, b.file));
  const marked = sorted.map((conflict) => {
    const { base, upstream, local, sides } = conflict;
    const values = [base, upstream, local, ...Object.values(sides).map(({ text }) => text)];
    return secretsInMerge(merge).areIn(conflict, values) ? { ...conflict, secret: true } : conflict;
  });
  return { ...rest, conflicts: marked.map((conflict) => withAuthors(merge, conflict)) };
});

export function openConflicts(merge: OpenMerge): Conflict[] {
  return resultOf(merge).conflicts.filter(({ resolution }) => resolution === null);
}

export interface MergeReport {
  readonly merge: OpenMerge;
  readonly conflicts: readonly Conflict[];
  /** What each side changed without a conflict, and the render leaves in place. */
  readonly taken: readonly Change[];
  readonly kept: readonly Change[];
  readonly notices: readonly Notice[];
}

export function reportOf(merge: OpenMerge): MergeReport {
  const { conflicts, notices } = resultOf(merge);
  const { sources, coarse } = merge;
  // Each is what a side lacks even when it wins every conflict.
  const taken = diffPackages(sources.local, undecided(merge).files);
  const kept = diffPackages(sources.upstream, mergePackages(sources, { prefer: 'upstream', coarse }).files);
  const lost = merge.overwrites.flatMap(({ subject, addresses, side, edit }) => [
    subject,
    addresses[side],
    ...(edit ? diffPackages(edit.before, edit.after) : []),
  ]);
  const survives = (change: Change): boolean => !lost.some((subject) => overlap(subject, change));
  const redone = new Set(merge.settled.map(subjectKey));
  return {
    merge,
    conflicts,
    taken: taken.filter(survives),
    kept: kept.filter((change) => survives(change) && !redone.has(subjectKey(change)) && !isPackageName(change)),
    notices: [...merge.notices, ...notices],
  };
}

function isPackageName({ file, path }: Subject): boolean {
  return file === KPTFILE && path.join('.') === 'metadata.name';
}

export type GroupableKind = Exclude<OpenMerge['kind'], 'concurrent-edit'>;

/** In a concurrent edit the sides are people, so that one choice would mean something else at each site. */
export function isGroupable(merge: OpenMerge): merge is OpenMerge & { readonly kind: GroupableKind } {
  return merge.kind !== 'concurrent-edit';
}
