import { isInside, type PackageFile } from '@veranda/krm';
import type { Conflict, Side } from '@veranda/merge';
import type { OpenMerge } from './merge-record';

/** The file that holds a conflict on one side, if it has one; for a subpackage, all of its files. */
export function filesAround({ sources }: OpenMerge, conflict: Conflict, side: Side): [string, PackageFile][] {
  const path = conflict.sides[side].place?.file ?? conflict.file;
  return [...sources[side]].filter(([candidate]) =>
    conflict.kind === 'subpackage' ? isInside(candidate, conflict.file) : candidate === path,
  );
}
