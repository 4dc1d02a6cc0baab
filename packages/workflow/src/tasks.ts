import { withIdentityMarks } from '@veranda/krm';
import { diffPackages, mergePackages } from '@veranda/merge';
import { breachesIn, placesOfFields } from '@veranda/policy';
import { findStoredSecrets, maskFiles } from './catalog/revision-secrets';
import { faultsByTool, foldersToDeploy } from './checks/gitops/findings';
import { ignoredAbove } from './checks/gitops/tools/ignored-above';
import { outlineOf } from './checks/output/outline';
import { filesChanged } from './checks/output/render-notes';
import { manifestErrors } from './checks/validation/unread-manifests';
import { resourcesIn } from './clusters/dry-run/compare-with-live';
import { changesBetween } from './clusters/dry-run/dry-run';
import { wantedOutput } from './edits/edit-targets';
import { checkEdit, warningsAbout } from './edits/guards';
import { applyEdit } from './edits/kinds/kinds';
import { holdsChange } from './edits/promotion/pair';
import { takenChanges } from './edits/promotion/waiting';
import { throughPipeline, undoneFields } from './edits/through-pipeline';
import { withMarks } from './files/marks/with-marks';
import { clonedFiles } from './files/package-files';
import { beginMerge } from './merging/begin-merge';
import { clashWithEdit } from './merging/carry-over';
import { chooseAtOverwrites, chooseSides, trialOf } from './merging/choices';
import { outcomeOf, reviewOf } from './merging/conflicts';
import { findOverwrites } from './merging/find-overwrites';
import { kindsWithoutSchema } from './merging/merge-keys';
import { maskedAround, withSecretFlags } from './merging/merge-secrets';
import { mergeUndecided } from './merging/open-merge';
import { overriddenInTarget } from './merging/overridden-patches';
import { withoutRenderedSurvivors } from './merging/rendered-survivors';
import { listRemedies } from './merging/resolve-overwrites';
import { asClones, isolateHandEdits } from './merging/upgrade-sources';
import { comparisonOf } from './revisions/compare/compare';
import { compareOutputs } from './revisions/compare/compare-builds';
import { explainLosses, undoneEdits } from './revisions/drafts/overwritten';
import { touches } from './revisions/merges/authorship';
import { replaceWithUpstream } from './revisions/merges/upgrade';
import { withSuperseded } from './revisions/saving/pushed-edits';
import { keysHeld, placesByFile } from './secrets/built-secrets';
import { configure } from './variants/package/configure';
import { withInjectedEdits } from './variants/package/injected-edits';
import { reconfigure, withWorkRedone } from './variants/package/reconfigure';
import { configureChecked, withSoundPoints } from './variants/reconcile/next-change';
import { factsOf } from './views/facts/package-facts';
import { keyedChanges } from './views/fleet/change-keys';
import { driftFrom } from './views/fleet/drift';
import { linesWith } from './views/search-content';

/** What `compute` may be given. A worker thread loads this table, and finds each task by its name here. */
export const WORKFLOW_TASKS = {
  applyEdit,
  asClones,
  beginMerge,
  breachesIn,
  changesBetween,
  checkEdit,
  chooseAtOverwrites,
  chooseSides,
  clashWithEdit,
  clonedFiles,
  compareOutputs,
  comparisonOf,
  configure,
  configureChecked,
  diffPackages,
  driftFrom,
  explainLosses,
  factsOf,
  faultsByTool,
  filesChanged,
  findOverwrites,
  findStoredSecrets,
  foldersToDeploy,
  holdsChange,
  isolateHandEdits,
  keyedChanges,
  keysHeld,
  kindsWithoutSchema,
  linesWith,
  listRemedies,
  manifestErrors,
  maskedAround,
  maskFiles,
  mergePackages,
  mergeUndecided,
  outcomeOf,
  outlineOf,
  overriddenInTarget,
  placesByFile,
  placesOfFields,
  reconfigure,
  replaceWithUpstream,
  resourcesIn,
  reviewOf,
  takenChanges,
  throughPipeline,
  touches,
  trialOf,
  undoneEdits,
  undoneFields,
  wantedOutput,
  warningsAbout,
  withIdentityMarks,
  withInjectedEdits,
  withMarks,
  ignoredAbove,
  withoutRenderedSurvivors,
  withSecretFlags,
  withSoundPoints,
  withSuperseded,
  withWorkRedone,
};
