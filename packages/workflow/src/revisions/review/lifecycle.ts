import { type Actor, type ControlRepository, type Lifecycle, wrongLifecycle } from '@veranda/store';
import { retryLostRace } from '../../basics/replicas';
import type { CatalogDeps } from '../../catalog/catalog';
import { readContent } from '../../catalog/content';
import { type Intent, revisionAsSeen } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { UpstreamDeps } from '../../catalog/upstream-status';
import { movingBasesOf } from '../../checks/list/bases';
import { type CheckDeps, underCheck } from '../../checks/list/check';
import { conflictsCheck } from '../../checks/list/conflicts';
import { checksOf, refuseIfBlocked, runChecks } from '../../checks/run-checks';
import type { Comments } from '../../records/comments';
import type { DeletionProposers } from '../../records/deletion-proposers';
import { type SaveDeps, saveContent } from '../saving/save-content';
import { renewMarks } from '../saving/write-marks';
import { acknowledged } from './acknowledgement';
import type { Publisher } from './publisher';
import { changeLifecycle, removeRevision } from './steps';

export interface ReviewDeps extends CheckDeps, SaveDeps {
  readonly publisher: Publisher;
  readonly records: ControlRepository;
  readonly comments: Comments;
  /** Present where nobody may approve their own change. */
  readonly deletionProposers: DeletionProposers | undefined;
}

const MOST_ATTEMPTS = 10;
/** A plain proposal that someone else has just approved is gone, and reading it again says why. */
const LOST_RACES = ['branch-moved', 'no-such-revision', 'no-such-version'];

type StepDeps = Pick<ReviewDeps, 'catalog' | 'publisher'>;

/** For someone else's pull request, this pushes the edits to its branch. */
export async function propose(deps: CheckDeps & UpstreamDeps & StepDeps, intent: Intent): Promise<Revision> {
  const draft = await revisionAsSeen(deps, intent, 'Draft');
  // Its other faults may be its author's to fix.
  const checks = draft.stored.foreign
    ? [conflictsCheck]
    : deps.checks.filter(({ holdsBack }) => holdsBack === 'proposing');
  const subject = underCheck(deps, draft);
  refuseIfBlocked(draft, 'proposed', await runChecks(subject, checks));
  const bases = (await movingBasesOf(subject)).map(({ digest }) => digest);
  // A draft that was pushed by hand, or saved while a function was missing, has not been rendered yet.
  const rendered = await saveContent(deps, draft, await readContent(draft), { ...intent, message: 'Render' });
  refuseIfBlocked(rendered, 'proposed', await runChecks(underCheck(deps, rendered), [conflictsCheck]));
  return move(deps, rendered, { ...intent, bases: bases.length > 0 ? bases : undefined }, 'Proposed');
}

/** Another replica may just have applied a policy, withdrawn a waiver or paused a rollout, and no lease would tell. */
export async function readLatestRules({ catalog, records }: Pick<ReviewDeps, 'catalog' | 'records'>): Promise<void> {
  await Promise.all([catalog.control.refresh(), records.refresh()]);
  await catalog.adoptSettings();
}

export async function approve(deps: ReviewDeps, intent: Intent): Promise<Revision> {
  const read = async (): Promise<Revision> => {
    const { repository, isPlain } = await deps.catalog.revision(intent.id);
    await Promise.all([readLatestRules(deps), isPlain && repository.requireLatest()]);
    return revisionAsSeen(deps, intent, 'Proposed');
  };
  const publish = async (proposal: Revision): Promise<Revision> => {
    // The checks of a plain proposal hold for one state of the branch, so it is published onto no other.
    const onto = proposal.isPlain ? (await proposal.surroundings()).mark : undefined;
    const checks = await checksOf(deps, proposal, intent.actor);
    refuseIfBlocked(proposal, 'approved', checks);
    const message = acknowledged(
      proposal,
      intent,
      checks.flatMap(({ risks = [] }) => risks),
    );
    return deps.publisher.publish(await renewMarks(deps, proposal), { ...intent, message, onto });
  };
  return retryLostRace(MOST_ATTEMPTS, read, publish, LOST_RACES);
}

export async function reject(deps: StepDeps, intent: Intent): Promise<Revision> {
  return move(deps, await revisionAsSeen(deps, intent, 'Proposed'), intent, 'Draft');
}

/** Begins edits to someone else's pull request. Its branch stays as it is until they are proposed. */
export async function beginEdits(deps: CatalogDeps, intent: Intent): Promise<Revision> {
  const { repository, stored } = await revisionAsSeen(deps, intent, 'Proposed');
  if (!stored.foreign) throw wrongLifecycle(stored, 'Reject it to edit it');
  const step = { key: stored, version: stored.version, actor: intent.actor, to: 'Draft', reopens: true } as const;
  return repository.write((store) => store.changeLifecycle(step));
}

async function move({ publisher }: StepDeps, revision: Revision, intent: Intent, to: Lifecycle): Promise<Revision> {
  const moved = await changeLifecycle(revision, intent, to);
  await publisher.follow(moved, intent);
  // It may have taken in what someone pushed to its pull request.
  return moved.repository.find(moved.id) ?? moved;
}

export async function discard(
  deps: Pick<ReviewDeps, 'catalog' | 'comments' | 'waivers' | 'publisher'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'Draft', 'Proposed');
  await removeRevision(revision, intent);
  // Only the edits are gone.
  if (revision.stored.foreign) return revision;
  await deps.publisher.follow(revision, intent);
  await forgetRecords(deps, revision.id, intent.actor);
  return revision;
}

export async function proposeDeletion(
  deps: Pick<ReviewDeps, 'catalog' | 'deletionProposers' | 'publisher'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'Published');
  await deps.deletionProposers?.note([revision.id], intent.actor);
  return move(deps, revision, intent, 'DeletionProposed');
}

export async function rejectDeletion(
  deps: Pick<ReviewDeps, 'catalog' | 'deletionProposers' | 'publisher'>,
  intent: Intent,
): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'DeletionProposed');
  const decide = (): Promise<Revision> => move(deps, revision, intent, 'Published');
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
  id: string,
  actor: Actor,
): Promise<void> {
  await deps.waivers.forgetRevision(id, actor);
  await deps.comments.forgetRevision(id, actor);
}
