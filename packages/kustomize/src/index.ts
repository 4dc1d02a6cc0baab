export { type Build, type BuildOptions, Kustomize } from './kustomize';
export { diskTree } from './layout/disk-tree';
export { hasKustomization, readKustomization } from './layout/kustomization';
export { type Named, namedIn } from './layout/named';
export { withOutsideRewritten } from './layout/outside';
export {
  addressesIn,
  filesOutsideKustomize,
  type Overlay,
  overlaysOf,
  overlaysSharingBases,
  pathsNamed,
  pathsOutside,
  topsAmong,
} from './layout/overlays';
export {
  filesIn,
  foldersOf,
  leavesRoot,
  realPath,
  remembering,
  type Tree,
  treeOf,
  treeOfCheckout,
  withFolder,
} from './layout/tree';
export { type Excerpts, excerptsOf, placeOf } from './patches/excerpts';
export { type Finding, isConflict, patchKeyOf, waiverNameOf } from './patches/finding';
export type { Inspection, Scope } from './patches/inspect';
export { type Repair, repairsFor } from './patches/repairs';
export type { BuildFailure } from './patches/survey';
export { NOT_INSTALLED } from './program';
export { SavedBuilds } from './saved-builds';
export { forTeam, gitOptionsFor, kustomizeSettingsSchema } from './settings';
export type { FetchOptions } from './sources/remotes';
export { isAddress, mayBeInGit } from './sources/spelling';
export type { RemoteBase } from './staging/stage';
export { KUSTOMIZE_TASKS } from './tasks';
