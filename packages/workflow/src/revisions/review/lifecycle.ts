import type { Actor } from '@veranda/store';
import { retryLostRace } from '../../basics/replicas';
import type { CatalogDeps } from '../../catalog/catalog';
import { readContent } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { UpstreamDeps } from '../../catalog/upstream-status';
import { type CheckDeps, underCheck } from '../../checks/list/check';
import { conflictsCheck } from '../../checks/list/conflicts';
import { blockersOf, checksOf, refuseIfBlocked, runChecks } from '../../checks/run-checks';
import type { Comments } from '../../records/comments';
import type { DeletionProposers } from '../../records/deletion-proposers';
import { type SaveDeps, saveContent } from '../saving/save-content';
import { renewMarks } from '../saving/write-marks';
import type { Publisher } from './publisher';
import { changeLifecycle, removeRevision } from './steps';

export interface ReviewDeps extends CheckDeps, SaveDeps {
  readonly publisher: Publisher;
  readonly comments: Comments;
  /** Present where nobody may approve their own change. */
  readonly deletionProposers: DeletionProposers | undefined;
}

const MOST_ATTEMPTS = 10;
/** A plain proposal that someone else has just approved is gone, and reading it again says why. */
const LOST_RACES = ['branch-moved', 'no-such-revision', 'no-such-version'];

export async function propose(deps: CheckDeps & UpstreamDeps, intent: Intent): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  refuseIfBlocked(draft, 'proposed', blockersOf(await checksOf(deps, draft), 'proposing'));
  // A draft that was pushed by hand, or saved while a function was missing, has not been rendered yet.
  const rendered = await saveContent(deps, draft, await readContent(draft), { ...intent, message: 'Render' });
  refuseIfBlocked(rendered, 'proposed', await runChecks(underCheck(deps, rendered), [conflictsCheck]));
  return changeLifecycle(rendered, intent, 'Proposed');
}

export async function approve(deps: ReviewDeps, intent: Intent): Promise<Revision> {
  const read = async (): Promise<Revision> => {
    const proposal = await revisionAsSeen(deps, intent, 'Proposed');
    if (proposal.isPlain) await proposal.repository.requireLatest();
    return proposal;
  };
  const publish = async (proposal: Revision): Promise<Revision> => {
    // The checks of a plain proposal hold for one state of the branch, so it is published onto no other.
    const onto = proposal.isPlain ? (await proposal.surroundings()).mark : undefined;
    refuseIfBlocked(proposal, 'approved', await checksOf(deps, proposal, intent.actor));
    return deps.publisher.publish(await renewMarks(deps, proposal), { ...intent, onto });
  };
  return retryLostRace(MOST_ATTEMPTS, read, publish, LOST_RACES);
}

export async function reject(deps: CatalogDeps, intent: Intent): Promise<Revision> {
  return changeLifecycle(await revisionAsSeen(deps, intent, 'Proposed'), intent, 'Draft');
}

export async function discard(
  deps: Pick<ReviewDeps, 'catalog' | 'comments' | 'waivers'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'Draft', 'Proposed');
  await removeRevision(revision, intent);
  return forgetRecords(deps, revision, intent.actor);
}

export async function proposeDeletion(
  deps: Pick<ReviewDeps, 'catalog' | 'deletionProposers'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'Published');
  await deps.deletionProposers?.note([revision.id], intent.actor);
  return changeLifecycle(revision, intent, 'DeletionProposed');
}

export async function rejectDeletion(
  deps: Pick<ReviewDeps, 'catalog' | 'deletionProposers'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'DeletionProposed');
  const decide = (): Promise<Revision> => changeLifecycle(revision, intent, 'Published');
  return deps.deletionProposers?.decide(revision.id, intent.actor, false, decide) ?? decide();
}

/** Moves what a draft's commits change outside the package to a new branch, where it can be merged with git. */
export async function setAside(deps: CatalogDeps, intent: Intent): Promise<Revision> {
  const { repository, stored } = await revisionAsSeen(deps, intent, 'Draft', 'Proposed');
  return repository.write((store) => store.setAside({ key: stored, version: stored.version, actor: intent.actor }));
}

/** For a revision that is gone. */
export async function forgetRecords(
  deps: Pick<ReviewDeps, 'waivers' | 'comments'>,
  revision: Revision,
  actor: Actor,
): Promise<Revision> {
  await deps.waivers.forgetRevision(revision.id, actor);
  await deps.comments.forgetRevision(revision.id, actor);
  return revision;
}
