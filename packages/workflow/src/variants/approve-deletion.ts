import { type Intent, revisionAsSeen } from '../catalog/intent';
import type { Revision } from '../catalog/revision';
import { discard, forgetRecords, type ReviewDeps } from '../revisions/review/lifecycle';
import { downstreamOf } from './desired/observed-state';
import type { Variants } from './variants';

export interface DeletionDeps extends ReviewDeps {
  readonly variants: Pick<Variants, 'retire'>;
}

/** The one draft that goes with a variant. People's own drafts stay. */
export function draftThatGoes(siblings: readonly Revision[]): Revision | undefined {
  const { draft, owner } = downstreamOf(siblings);
  return owner === undefined ? undefined : draft;
}

export async function approveDeletion(deps: DeletionDeps, intent: Intent): Promise<Revision> {
  const revision = await revisionAsSeen(deps, intent, 'DeletionProposed');
  const decide = async (): Promise<Revision> => {
    // The branch changes last, so a failure on the way leaves a proposal that can be approved again.
    if (revision.stored.onBranch) await removeVariant(deps, revision, intent);
    await deps.publisher.withdraw(revision, intent);
    return forgetRecords(deps, revision, intent.actor);
  };
  return deps.deletionProposers?.decide(revision.id, intent.actor, true, decide) ?? decide();
}

async function removeVariant(deps: DeletionDeps, branch: Revision, intent: Intent): Promise<void> {
  // The store would notice a rejection or a push only after the variant is gone.
  await branch.repository.requireLatest();
  await revisionAsSeen(deps, intent, 'DeletionProposed');
  await deps.variants.retire(branch, intent.actor);
  const draft = draftThatGoes(branch.siblings);
  if (draft) await discard(deps, { ...intent, id: draft.id, version: draft.stored.version });
}
