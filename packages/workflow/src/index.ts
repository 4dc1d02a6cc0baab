export * from './catalog';
export * from './clusters';
export { readRecord } from './control/record-file';
export type { Waiver } from './control/waivers';
export * from './drafts';
export { createDraft, type DraftSource } from './drafts/create-draft';
export { lineageOf } from './finding/lineage-graph';
export { searchContent } from './finding/search-content';
export * from './fleet';
export * from './manifests';
export { authorOf } from './merging/authorship';
export { catchUp } from './merging/catch-up';
export { filesAround } from './merging/conflict-files';
export { hasConflictGate } from './merging/conflict-gate';
export type { OpenMerge } from './merging/merge-record';
export { reportOf } from './merging/open-merge';
export { checkResolution, findConflict, resolveConflicts } from './merging/resolve';
export { SIDE_NAMES } from './merging/side-names';
export { planUpgrade, upgradeDraft } from './merging/upgrade';
export { upstreamVersions } from './merging/upstream-versions';
export { type ComparedFile, compareRevision } from './review/compare';
export { readinessOf } from './review/gates';
export { inbox } from './review/inbox';
export {
  approvalChecks,
  approve,
  approveDeletion,
  discard,
  propose,
  proposeDeletion,
  reject,
  rejectDeletion,
} from './review/lifecycle';
export { setAside } from './review/outside-changes';
export { publicationOf, rollBack } from './review/package-history';
export { setReadiness } from './review/set-readiness';
export type { Intent, Logger, Services } from './services';
export * from './variants';
export { createWorkflow, type Workflow } from './workflow';
