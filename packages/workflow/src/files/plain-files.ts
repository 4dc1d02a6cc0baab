import { type Files, KPTFILE } from '@veranda/krm';
import { MERGE_RECORD } from '@veranda/store';
import { withConflictGate } from './conflict-gate';
import { withoutMarks } from './marks/without-marks';

export function withoutMergeRecord(stored: Files): Files {
  if (!stored.has(MERGE_RECORD)) return stored;
  return new Map([...stored].filter(([path]) => path !== MERGE_RECORD));
}

/** The files with no merge open and no marks, so that this bookkeeping is never merged or compared. */
export function plainFiles(stored: Files): Files {
  // Veranda marks only kpt packages, so anywhere else such text is the user's.
  return withConflictGate(withoutMergeRecord(stored.has(KPTFILE) ? withoutMarks(stored) : stored), false);
}
