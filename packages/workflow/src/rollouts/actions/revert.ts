import { hasCode, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import { repositoryOf } from '../../catalog/catalog';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { underCheck } from '../../checks/list/check';
import { risksOfRevision } from '../../checks/list/risks';
import type { Done, JobAction } from '../../jobs/job-action';
import { RECORD_KEEPER } from '../../records/authors';
import { approve } from '../../revisions/review/lifecycle';
import type { VariantDeps } from '../../variants/reconcile/next-change';
import { undo, undoingWork } from './roll-back';
import { type ActionDeps, countOfItems, namedRevisions, revisionTargets } from './targets';

const schema = namedRevisions.extend({ action: z.literal('revert') });
export type RevertRequest = z.infer<typeof schema>;

const ROLLED_BACK = 'Rolled back';

/** Undoes what a rollout has published, and approves that. An undo with a conflict or a further risk is left for people. */
export function revertAction(deps: ActionDeps): JobAction<RevertRequest> {
  return {
    schema,
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `Roll back ${countOfItems(request)}`,
    workFor: (request, user) =>
      undoingWork(
        deps,
        request,
        user,
        (own, _name, intent) => revert(own, intent),
        async () => ROLLED_BACK,
      ),
  };
}

async function revert(deps: ActionDeps & VariantDeps, intent: Intent): Promise<Done> {
  const { id: undone } = await publishedAs(deps, intent);
  // No person writes the inverse, so its approver had no hand in it.
  const proposed = await undo(deps, undone, { ...intent, id: undone, actor: RECORD_KEEPER }).catch((error: unknown) =>
    hasCode(error, 'nothing-to-undo') && error.details.isUndone ? undefined : Promise.reject(error),
  );
  if (!proposed?.revision) return { message: ROLLED_BACK };
  const revision = await deps.catalog.revision(proposed.revision);
  const { id, stored, isPublished, label } = revision;
  if (isPublished) return { revision: id, message: ROLLED_BACK };
  if (stored.lifecycle !== 'Proposed' || stored.updatedBy.email !== RECORD_KEEPER.email)
    throw new VerandaError('conflict', 'needs-review', `${proposed.message}. Review ${label}.`);
  // Going back to an older version is what was asked for.
  const downgrades = (await risksOfRevision(underCheck(deps, revision))).filter(({ code }) => code === 'downgrade');
  await approve(deps, { ...intent, id, version: stored.version, acknowledge: downgrades.map((risk) => risk.id) });
  return { revision: id, message: ROLLED_BACK };
}

/** A commit of the package `.` goes by its version, since a later draft may have taken its name. */
async function publishedAs({ catalog }: ActionDeps, { id, version }: Intent): Promise<Revision> {
  const repository = await catalog.repository(repositoryOf(id));
  await repository.requireLatest();
  const named = repository.find(id);
  const found =
    named?.isPlain === false
      ? named
      : (await repository.pastChanges()).find(({ stored }) => stored.version === version);
  if (found) return found;
  throw new VerandaError(
    'not-found',
    'no-such-revision',
    'What published it is not among the latest commits. Revert it with git.',
  );
}
