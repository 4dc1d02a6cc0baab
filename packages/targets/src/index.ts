export { automationOf } from './argo/automation';
export { SECRET_TYPE } from './argo/clusters';
export { Builder, type PackageBuild } from './builder';
export type { Deployer } from './declared/find-declared';
export { dataOf } from './declared/installation';
export { overridesIn, withoutOverrides } from './declared/overrides';
export { aimOfPatch, unmatchedPatches } from './declared/unmatched-patches';
export { type BuiltField, Experiment, fieldAtLine, type Texts } from './editing/field';
export { distanceOf, type Goal } from './editing/goal';
export { filesKeyOf, filesReadBy, kinOf } from './editing/kin';
export { likelyOrigins, originsOf } from './editing/origins';
export { amendKustomization, pieceFor } from './editing/overlay-edits';
export { type Bounds, describeField, reachGoal } from './editing/reach-goal';
export { editForField } from './editing/set-field';
export { asksCluster } from './impact/cluster-effects';
export {
  byResource,
  coreOf,
  type Difference,
  differenceOf,
  type ImageChange,
  NO_DIFFERENCE,
  type ResourceChange,
  renamedAs,
  withoutHash,
} from './impact/difference';
export { digestOfReach, groupsOf, impactOf, type Reach, reachOf, type TargetChange } from './impact/impact';
export { reachOfUnbuilt } from './impact/narrowing';
export { isValuesFileOfChart } from './kinds/chart';
export { builtLabels, deployableBuild, findingsInBuild, patchProblem } from './kinds/kustomize';
export { plainLabels } from './kinds/manifests';
export { RepositoryLayout } from './layout/layout';
export { inputsInUse, type SourceUse } from './live-inputs';
export { amendsFolder, namespaceInUse, outputInUse } from './live-output';
export { INCOMPLETE, incomplete, objectsOf, type TargetOutput } from './output/output';
export { summaryOf } from './output/summary';
export { VARYING_MARK } from './output/varying';
export { deployableFolders } from './package-parts';
export { type Placement, placeInPath, placementOf, rankOfEnvironment, siteWordsOf, staysInCluster } from './placement';
export { type Deployment, lineOf, type Setting, type Source, sourceOf, type Target } from './target';
export { TargetIndex, withDeclared } from './target-index';
export { TARGET_TASKS } from './tasks';
export { unreadValues } from './values/unread-values';
export { placesOfValue, type ValuePlace } from './values/value-places';
export { leavesOf, valuesIn, withField } from './values/values';
export { valuesSchemaOf } from './values/values-schema';
