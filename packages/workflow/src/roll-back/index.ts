export { planRollBack, previewRollBack } from './plan';
export { rollBack, undoRevision } from './roll-back';
export { type Extent, isRollBack } from './workspaces';
