import { type Files, KPTFILE, type Kptfile, textOf } from '@veranda/krm';
import { setKptfileEntry } from './kptfile-entries';
import { withKptfile } from './package-files';

/** The readiness gate that holds a draft with open conflicts, for Porch's tools too. */
export const CONFLICT_GATE = 'veranda.ConflictsResolved';

const UNMET = { status: 'False', reason: 'OpenConflicts', message: 'Resolve the conflicts of this draft in Veranda.' };

export function hasConflictGate(kptfile: Kptfile): boolean {
  return kptfile.info?.readinessGates?.some(({ conditionType }) => conditionType === CONFLICT_GATE) ?? false;
}

export function withConflictGate(files: Files, gated: boolean): Files {
  if (!gated && !textOf(files.get(KPTFILE))?.includes(CONFLICT_GATE)) return files;
  return withKptfile(files, (kptfile) => {
    setKptfileEntry(kptfile, 'gate', CONFLICT_GATE, gated ? {} : undefined);
    setKptfileEntry(kptfile, 'condition', CONFLICT_GATE, gated ? UNMET : undefined);
  });
}
