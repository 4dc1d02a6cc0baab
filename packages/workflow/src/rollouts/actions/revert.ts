import { hasCode, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import { repositoryOf } from '../../catalog/catalog';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import { underCheck } from '../../checks/list/check';
import { risksOfRevision } from '../../checks/list/risks';
import { isStale } from '../../checks/list/staleness';
import type { Done, JobAction } from '../../jobs/job-action';
import { RECORD_KEEPER } from '../../records/authors';
import { approve } from '../../revisions/review/lifecycle';
import type { VariantDeps } from '../../variants/reconcile/next-change';
import { undo, undoingWork } from './roll-back';
import { type ActionDeps, countOfItems, namedRevisions, revisionTargets } from './targets';

const schema = namedRevisions.extend({ action: z.literal('revert') });
export type RevertRequest = z.infer<typeof schema>;

const ROLLED_BACK = 'Rolled back';
const MOST_ATTEMPTS = 3;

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
  const undone = await publishedAs(deps, intent);
  const attempts = async (): Promise<Done> => {
    for (let attempt = 1; ; attempt++) {
      const done = await undoAndApprove(deps, undone.id, intent, attempt < MOST_ATTEMPTS);
      if (done) return done;
    }
  };
  // Two changes of the package `.` may reach one target, and the first undo then makes the second stale.
  return undone.isPlain ? deps.turns.take(`revert in ${undone.repository.settings.name}`, attempts) : attempts();
}

/** Undefined if the branch has moved under the undo, which is then made again. */
async function undoAndApprove(
  deps: ActionDeps & VariantDeps,
  undone: string,
  intent: Intent,
  mayRetry: boolean,
): Promise<Done | undefined> {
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
  try {
    await approve(deps, { ...intent, id, version: stored.version, acknowledge: downgrades.map((risk) => risk.id) });
  } catch (error) {
    if (mayRetry && hasCode(error, 'blocked') && (await isStale(deps, await deps.catalog.revision(id))))
      return undefined;
    throw error;
  }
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
