export { restoreEdits } from './checks/overwritten-edits';
export { acknowledgeDifferences, awaits, porchResultOf } from './checks/porch-result';
export { usesNewApi } from './cluster/moved';
export { registerInPorch, syncInPorch, unregisterFromPorch } from './cluster/registration';
export { unlistedRepositories } from './cluster/unlisted';
export { connectPorch, type PorchParts } from './connect-porch';
export { PORCH_TASKS } from './tasks';
export { describeInPorch, listInPorch } from './variants/porch-listing';
export { planInPorch } from './variants/porch-objects';
