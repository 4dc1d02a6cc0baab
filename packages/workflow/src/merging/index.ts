export { authorOf } from './authorship';
export { filesAround } from './conflict-files';
export { hasConflictGate } from './conflict-gate';
export type { OpenMerge } from './merge-record';
export { reportOf } from './open-merge';
export { checkResolution, findConflict, resolveConflicts } from './resolve';
export { SIDE_NAMES } from './side-names';
export { planUpgrade, upgradeDraft } from './upgrade';
