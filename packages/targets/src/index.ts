export { Builder, type PackageBuild } from './builder';
export { deployableBuild, patchProblem } from './kinds/kustomize';
export { plainLabels } from './kinds/manifests';
export { deployableFolders } from './package-parts';
export { type Source, sourceOf } from './target';
export { TARGET_TASKS } from './tasks';
