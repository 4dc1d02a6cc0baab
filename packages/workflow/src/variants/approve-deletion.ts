import { type Intent, revisionAsSeen } from '../catalog/intent';
import type { Revision } from '../catalog/revision';
import { risksOfDeletion } from '../checks/list/risks';
import { checksOf, refuseIfBlocked } from '../checks/run-checks';
import { acknowledged } from '../revisions/review/acknowledgement';
import { discard, forgetRecords, type ReviewDeps, readLatestRules } from '../revisions/review/lifecycle';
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
  await readLatestRules(deps);
  const revision = await revisionAsSeen(deps, intent, 'DeletionProposed');
  refuseIfBlocked(revision, 'deleted', await checksOf(deps, revision, intent.actor));
  const prepare = async (): Promise<void> =>
    revision.stored.onBranch ? removeVariant(deps, revision, intent) : undefined;
  const decide = async (): Promise<Revision | undefined> => {
    const message = acknowledged(revision, intent, await risksOfDeletion(deps, revision));
    const waiting = await deps.publisher.withdraw(revision, { ...intent, message }, prepare);
    if (!waiting) await forgetRecords(deps, revision.id, intent.actor);
    return waiting;
  };
  return (
    (await (deps.deletionProposers?.decide(revision.id, intent.actor, true, decide, Boolean) ?? decide())) ?? revision
  );
}

async function removeVariant(deps: DeletionDeps, branch: Revision, intent: Intent): Promise<void> {
  // The store would notice a rejection or a push only after the variant is gone.
  await branch.repository.requireLatest();
  await revisionAsSeen(deps, intent, 'DeletionProposed');
  const { repository, stored, siblings } = branch;
  const { owner } = downstreamOf(siblings);
  if (owner !== undefined && !repository.traits.variantsLiveIn)
    await deps.variants.retire(owner, { repo: repository.settings.name, package: stored.package }, intent.actor);
  const draft = draftThatGoes(branch.siblings);
  if (draft) await discard(deps, { ...intent, id: draft.id, version: draft.stored.version });
}
