import { validatePackage } from '@veranda/render';
import { withLastOfEach } from './argo/application';
import { resourcesAsWritten } from './argo/directory';
import { fieldAtLine } from './editing/field';
import { likelyOrigins } from './editing/origins';
import { withCommonMetadata } from './flux/common';
import { substituted } from './flux/substitute';
import { furtherChanges } from './impact/cluster-effects';
import { differenceOf } from './impact/difference';
import { builtLabels, deployableBuild, findingsInBuild } from './kinds/kustomize';
import { plainLabels, plainManifests } from './kinds/manifests';
import { outlinesOf } from './layout/facts';
import { summaryOf } from './output/summary';
import { withVaryingMarked } from './output/varying';
import { deployableFolders, overlapping } from './package-parts';
import { valuesSchemaOf } from './values/values-schema';

/** What this package gives to `compute`. A worker thread finds each by its name here. */
export const TARGET_TASKS = {
  builtLabels,
  deployableBuild,
  deployableFolders,
  differenceOf,
  fieldAtLine,
  findingsInBuild,
  furtherChanges,
  likelyOrigins,
  outlinesOf,
  overlapping,
  plainLabels,
  plainManifests,
  resourcesAsWritten,
  substituted,
  summaryOf,
  validatePackage,
  valuesSchemaOf,
  withCommonMetadata,
  withLastOfEach,
  withVaryingMarked,
};
