import { type Files, KPTFILE, remembered } from '@veranda/krm';
import {
  type Change,
  type Conflict,
  diffPackages,
  type MergeResult,
  mergePackages,
  type Notice,
  type Sides,
  type Subject,
} from '@veranda/merge';
import type { DraftContent } from '../drafts/draft-content';
import type { OpenMerge } from './merge-record';

/** The merge before any choice, which several steps of one upgrade look at. */
export const mergeUndecided = remembered((sources: Sides<Files>): MergeResult => mergePackages(sources));

/** The merge under the choices so far, with the local side wherever there is none. */
export const resultOf = remembered(({ sources, resolutions, moot }: OpenMerge): MergeResult => {
  const { conflicts, ...rest } =
    Object.keys(resolutions).length === 0 ? mergeUndecided(sources) : mergePackages(sources, { resolutions });
  return { ...rest, conflicts: conflicts.filter(({ id }) => !moot.includes(id)) };
});

export function openConflicts(merge: OpenMerge): Conflict[] {
  return resultOf(merge).conflicts.filter(({ resolution }) => resolution === null);
}

/** A merge is kept with its draft only while it has something to decide. */
export function withMerge(files: Files, earlier: readonly OpenMerge[], merge: OpenMerge): DraftContent {
  return { files, merges: openConflicts(merge).length > 0 ? [...earlier, merge] : earlier };
}

export interface MergeReport {
  readonly merge: OpenMerge;
  readonly conflicts: readonly Conflict[];
  /** What each side changed without a conflict. */
  readonly taken: readonly Change[];
  readonly kept: readonly Change[];
  readonly notices: readonly Notice[];
}

export function reportOf(merge: OpenMerge): MergeReport {
  const { conflicts, notices } = resultOf(merge);
  const { sources } = merge;
  // Each is what a side lacks even when it wins every conflict.
  const taken = diffPackages(sources.local, mergeUndecided(sources).files);
  const kept = diffPackages(sources.upstream, mergePackages(sources, { prefer: 'upstream' }).files);
  return {
    merge,
    conflicts,
    taken,
    kept: kept.filter((change) => !isPackageName(change)),
    notices: [...merge.notices, ...notices],
  };
}

function isPackageName({ file, path }: Subject): boolean {
  return file === KPTFILE && path.join('.') === 'metadata.name';
}
