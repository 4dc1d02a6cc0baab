export { authorOf } from './authorship';
export { breakagesOf } from './broken-patches';
export { filesAround, heldIn } from './conflict-files';
export { hasConflictGate } from './conflict-gate';
export type { OpenMerge } from './merge-record';
export { reportOf } from './open-merge';
export { checkResolution, findConflict, remediesAt, resolveConflicts } from './resolve';
export { authorsOf, labelsOf, SIDE_NAMES } from './side-names';
export { planUpgrade, upgradeDraft } from './upgrade';
