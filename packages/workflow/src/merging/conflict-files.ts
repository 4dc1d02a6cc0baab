import { type Files, isInside, type PackageFile } from '@veranda/krm';
import { type Conflict, heldReader, readField, type Side } from '@veranda/merge';
import type { OpenMerge } from './merge-record';
import { addressIn, idOf, type Overwrite } from './overwrite';

/** The file that holds a conflict on one side, if it has one; for a subpackage, all of its files. */
export function filesAround(merge: OpenMerge, conflict: Conflict, side: Side): [string, PackageFile][] {
  const { sources } = overwriteOf(merge, conflict) ?? merge;
  const path = conflict.sides[side].place?.file ?? conflict.file;
  return [...sources[side]].filter(([candidate]) =>
    conflict.kind === 'subpackage' ? isInside(candidate, conflict.file) : candidate === path,
  );
}

/** Reads what a draft holds at the conflicts of its merge, as one would type it. */
export function heldIn(merge: OpenMerge, draft: Files): (conflict: Conflict) => string | undefined {
  const read = heldReader(merge.sources, draft);
  return (conflict) => {
    const overwrite = overwriteOf(merge, conflict);
    if (overwrite?.isPatched) return undefined;
    return overwrite ? readField(draft, addressIn(draft, overwrite)).text : read(conflict);
  };
}

export function overwriteOf({ overwrites }: OpenMerge, { id }: Pick<Conflict, 'id'>): Overwrite | undefined {
  return overwrites.find((overwrite) => idOf(overwrite) === id);
}
