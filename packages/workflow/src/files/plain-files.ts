import type { Files } from '@veranda/krm';
import { withConflictGate } from './conflict-gate';
import { withoutMarks } from './marks/without-marks';

/** kpt and Porch would parse a name that ended in .json. */
export const MERGE_RECORD = '.veranda-merge';

export function withoutMergeRecord(stored: Files): Files {
  if (!stored.has(MERGE_RECORD)) return stored;
  return new Map([...stored].filter(([path]) => path !== MERGE_RECORD));
}

/** The files with no merge open and no marks, so that this bookkeeping is never merged or compared. */
export function plainFiles(stored: Files): Files {
  return withConflictGate(withoutMergeRecord(withoutMarks(stored)), false);
}
