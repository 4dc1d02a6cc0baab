export { type ComputeDeps, type Logger, logAs } from './basics/dependencies';
export { atMost } from './basics/promises';
export { readLatest } from './basics/replicas';
export { sharedRun } from './basics/shared-run';
export { countOf, someOf } from './basics/words';
export { Catalog, type Offer, type RepositorySource, repositoryOf } from './catalog/catalog';
export { readContent } from './catalog/content';
export { type Intent, revisionAsSeen } from './catalog/intent';
export { lockedAmong, upstreamOf, upstreamRevisions } from './catalog/lineage';
export { pollRepositories } from './catalog/polling';
export { READS_ALL, type Reader, readerFor } from './catalog/reader';
export {
  nameTaken,
  type Registration,
  registerRepository,
  setPublishing,
  settingsFor,
  unregisterRepository,
} from './catalog/registration';
export { isOffBranch, untaggedIn } from './catalog/releases';
export { Repository } from './catalog/repository';
export { currentOf, latestOf, type PackageAddress, Revision, requireKpt, startOf } from './catalog/revision';
export { secretsOf, secretsWith, withoutQuotes, withoutSecrets } from './catalog/revision-secrets';
export type { Extent } from './catalog/roll-backs';
export { isRollBack } from './catalog/roll-backs';
export { findPackages, findRevisions, fold } from './catalog/search';
export { GIT_TRAITS, type StoreTraits } from './catalog/store-traits';
export { rememberedUntilChange } from './catalog/until-change';
export { type UpstreamDeps, upstreamStatus } from './catalog/upstream-status';
export { blocks, type GitOpsFinding, gitOpsReport } from './checks/gitops/findings';
export { waiverNameFor } from './checks/list/build';
export { type Check, type CheckOutcome, errorAt } from './checks/list/check';
export { describeFaults } from './checks/list/gitops';
export { deployedByPackage } from './checks/output/deployed';
export { fetchBasesAgain, manifestsOf, onlyManifestsOf } from './checks/output/manifests';
export { outlineOf } from './checks/output/outline';
export { inspectRevision, type PatchState } from './checks/output/patches';
export { renderAs } from './checks/output/rendering';
export { explainPatch, tryEdits } from './checks/output/repairing';
export type { ValueConflict } from './checks/output/value-conflicts';
export { policyFindingsOf } from './checks/policies/findings';
export { policyFindingsAtOrigins } from './checks/policies/package-findings';
export { asDeployed, holdingFor, type PolicySet, policySetIn } from './checks/policies/policies';
export { readinessOf } from './checks/readiness/readiness';
export { blockersOf, type CheckResult, checksOf } from './checks/run-checks';
export { findingsOfTargets, waiverNameOfTarget } from './checks/validation/target-findings';
export type { Finding } from './checks/validation/validation';
export { validateRevision } from './checks/validation/validation';
export { validationProblems } from './checks/validation/validation-problems';
export { Cluster, type ClusterWatcher } from './clusters/cluster';
export { ClusterSources } from './clusters/cluster-sources';
export { ClusterUsers } from './clusters/cluster-users';
export { Clusters } from './clusters/clusters';
export { type Connection, connectionSchema } from './clusters/connection';
export type { Groups } from './clusters/discovery';
export { compareWithLive } from './clusters/dry-run/compare-with-live';
export { listObjects } from './clusters/list-objects';
export type { SeenDelivery } from './clusters/sync/sync-view';
export { writtenMetadata } from './clusters/written-form';
export { hasConflictGate } from './files/conflict-gate';
export { applyEdits, pathsIn } from './files/edits';
export { withoutMarks } from './files/marks/without-marks';
export { kptfileOf, workspaceNumber } from './files/ownership';
export { withKptfile, withLock } from './files/package-files';
export { plainFiles, withoutMergeRecord } from './files/plain-files';
export type { JobUser } from './jobs/job-action';
export type { JobObserver } from './jobs/job-observer';
export { PERMIT_MS } from './jobs/job-record';
export type { JobSubmitter } from './jobs/jobs';
export { filesAround } from './merging/conflict-files';
export { openConflictsOf, reviewOf } from './merging/conflicts';
export type { OpenMerge } from './merging/merge-record';
export { maskedAround, withSecretFlags } from './merging/merge-secrets';
export { authorsOf, SIDE_NAMES, sideLabels } from './merging/side-names';
export { describeSubject, overlap } from './merging/subjects';
export { EVENTS, type Notification } from './notifications/news';
export type { Channel } from './notifications/notifier';
export type { ApprovalProofs } from './pull-requests/scope';
export type { PullRequestState } from './pull-requests/state';
export { beginningOf } from './records/beginning';
export { readRecord, recordedActor, recordText } from './records/record-file';
export {
  API_GROUP,
  faultOf,
  PUBLISH_MODES,
  type RepositorySettings,
  readRepositories,
  settingsOf,
  withRepository,
} from './records/repository-objects';
export type { Waiver } from './records/waivers';
export { type ChangeReport, checkChange } from './revisions/compare/check-change';
export { type ComparedFile, compareRevision } from './revisions/compare/compare';
export { compareBuilds } from './revisions/compare/compare-builds';
export { compareTargets, describeImpact, type ImpactGroup, impactedTargets } from './revisions/compare/impact-groups';
export { changeLines, fenced, impactAsMarkdown, impactAsText, printable } from './revisions/compare/impact-text';
export { planFieldEdit, traceField } from './revisions/drafts/built-fields';
export { createDraft, type DraftDeps, type DraftSource } from './revisions/drafts/create-draft';
export { previewImport } from './revisions/drafts/importing';
export { overwrittenInUpload } from './revisions/drafts/overwritten';
export { planUpload, replaceFiles } from './revisions/drafts/replace-files';
export { EditConflict, overwrittenInSave, restoreVersion, saveEdits } from './revisions/drafts/save-edits';
export { setReadiness } from './revisions/drafts/set-readiness';
export { authorOf } from './revisions/merges/authorship';
export { breakagesOf } from './revisions/merges/broken-patches';
export { catchUp } from './revisions/merges/catch-up';
export type { MergeDeps } from './revisions/merges/merge-deps';
export { checkResolution, findConflict, remediesAt, resolveConflicts } from './revisions/merges/resolve';
export { planUpgrade, upgradeDraft } from './revisions/merges/upgrade';
export { upstreamVersions } from './revisions/merges/upstream-versions';
export { risksOfMany } from './revisions/review/acknowledgement';
export {
  approve,
  beginEdits,
  discard,
  propose,
  proposeDeletion,
  type ReviewDeps,
  reject,
  rejectDeletion,
  setAside,
} from './revisions/review/lifecycle';
export { publicationOf } from './revisions/review/package-history';
export { saveContent } from './revisions/saving/save-content';
export type { JobRequest } from './rollouts/actions/actions';
export { undoableRollouts } from './rollouts/past-rollouts';
export { planRollBack, previewRollBack } from './rollouts/roll-back/plan';
export { rollBack, undoRevision } from './rollouts/roll-back/roll-back';
export { sightingOf } from './rollouts/staged/advance';
export { approveInStages, continueRollout } from './rollouts/staged/approve-in-stages';
export { assignStages, candidatesOf } from './rollouts/staged/assign-stages';
export { type Command, canSkip, refusalOf, versionOf } from './rollouts/staged/commands';
export type { SimulatedHealth } from './rollouts/staged/observe';
export { currentStage, isAtManualGate, type Rollout, repositoriesOf } from './rollouts/staged/rollout';
export { deleteStagePlan, readStagePlans, saveStagePlan } from './rollouts/staged/stage-plans';
export { type FoundSecrets, NO_SECRETS, uniteSecrets } from './secrets/find-secrets';
export { Secrets } from './secrets/secrets';
export { type FillingDeps, type Shown, secretsByBuilds, withoutAnySecrets } from './targets/filled-secrets';
export { indexOfRevision } from './targets/indexes';
export { impactBetween, type States, statesOf, targetsReachedBy, type Unsaved } from './targets/revision-impact';
export { schemaOfValuesFile } from './targets/values-files';
export { approveDeletion } from './variants/approve-deletion';
export { type DesiredState, readDesiredState } from './variants/desired/desired-state';
export { downstreamOf } from './variants/desired/observed-state';
export type {
  Member,
  ObjectChange,
  ObjectPlan,
  ReconcileOutcome,
  VariantCondition,
  VariantStatus,
} from './variants/desired/variant-source';
export { variantBehind } from './variants/desired/variant-source';
export type { ForeignVariants } from './variants/fleet';
export { describeObject, findObjects, findVariants, type ObjectDescription, variantYaml } from './variants/listing';
export { policyProblems } from './variants/objects/check-object';
export { type ControlObject, endsOf, keyOf, labelsOf, problemAt } from './variants/objects/control-object';
export { readSubmission } from './variants/objects/read-submission';
export { PORCH_SCHEMAS } from './variants/objects/schemas';
export { addressOf, type Strings } from './variants/objects/specs';
export { confirmedFiles, type Projection, project } from './variants/plan/project';
export { Variants } from './variants/variants';
export { openDrafts, withCheckResults } from './views/drafts/open-drafts';
export { type EditGroup, previewEdit } from './views/edit-preview';
export { groupChanges } from './views/fleet/change-groups';
export { groupConflicts } from './views/fleet/conflict-groups';
export { type Candidate, openAtSites } from './views/fleet/examine';
export { isRemovalProposed, labelsInUse, problemOf, selectVariants } from './views/fleet/selection';
export { factsOfSite } from './views/fleet/site';
export { stageOf, summariseByVersion } from './views/fleet/summary';
export { summariseChange } from './views/inbox/change-summary';
export { inbox } from './views/inbox/inbox';
export { lineageOf } from './views/lineage-graph';
export {
  type Coverage,
  coverageAfter,
  coverageOf,
  type ListedPolicy,
  listPolicies,
} from './views/policies/list-policies';
export type { PolicyReport, SurveyedViolation } from './views/policies/policy-survey';
export { planRemoval, proposedRemovals, type RemovalPlan } from './views/removal-plan';
export { hasStopped, siteStanding, stageState, summaryOfRollout, timesOf } from './views/rollout';
export { searchContent } from './views/search-content';
export { findTargets } from './views/targets/find-targets';
export { graphOf } from './views/targets/graph';
export { waitingBetween } from './views/targets/promotion-survey';
export { inStageOrder } from './views/targets/stage-order';
export type { SurveyedTarget } from './views/targets/survey';
export { createWorkflow, type Workflow } from './workflow';
