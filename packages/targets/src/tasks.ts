import { validatePackage } from '@veranda/render';
import { builtLabels, deployableBuild, findingsInBuild } from './kinds/kustomize';
import { plainLabels, plainManifests } from './kinds/manifests';
import { deployableFolders, overlapping } from './package-parts';

/** What this package gives to `compute`. A worker thread finds each by its name here. */
export const TARGET_TASKS = {
  builtLabels,
  deployableBuild,
  deployableFolders,
  findingsInBuild,
  overlapping,
  plainLabels,
  plainManifests,
  validatePackage,
};
