import { hasCode, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { Intent } from '../../catalog/intent';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { ROLLOUT_KEEPER } from '../../records/authors';
import { approve } from '../../revisions/review/lifecycle';
import type { VariantDeps } from '../../variants/reconcile/next-change';
import { undo } from './roll-back';
import { type ActionDeps, countOfItems, intentsOf, namedRevisions, revisionTargets, untilFollowed } from './targets';
import { together } from './together';

const schema = namedRevisions.extend({ action: z.literal('revert') });
export type RevertRequest = z.infer<typeof schema>;

const ROLLED_BACK = 'Rolled back';

/** Undoes what a rollout has published, and approves that. An undo with a conflict or a risk is left for people. */
export function revertAction(deps: ActionDeps): JobAction<RevertRequest> {
  return {
    schema,
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `Roll back ${countOfItems(request)}`,
    workFor(request, user): DirectWork {
      const intentOf = intentsOf(request, user.actor);
      const workWith = (own: ActionDeps & VariantDeps): DirectWork => ({
        run: (name) => deps.turns.take(`roll back ${intentOf(name).id}`, () => revert(own, intentOf(name))),
        after: (_name, { revision = '' }) => untilFollowed(deps, revision),
      });
      return together(deps, user, intentOf, workWith, async () => ROLLED_BACK);
    },
  };
}

async function revert(deps: ActionDeps & VariantDeps, intent: Intent): Promise<Done> {
  // No person writes the inverse, so its approver had no hand in it.
  const proposed = await undo(deps, intent.id, { ...intent, actor: ROLLOUT_KEEPER }).catch((error: unknown) =>
    hasCode(error, 'nothing-to-undo') && error.details.isUndone ? undefined : Promise.reject(error),
  );
  if (!proposed?.revision) return { message: ROLLED_BACK };
  const { id, stored, isPublished, label } = await deps.catalog.revision(proposed.revision);
  if (isPublished) return { revision: id, message: ROLLED_BACK };
  if (stored.lifecycle !== 'Proposed' || stored.updatedBy.email !== ROLLOUT_KEEPER.email)
    throw new VerandaError('conflict', 'needs-review', `${proposed.message}. Review ${label}.`);
  await approve(deps, { ...intent, id, version: stored.version });
  return { revision: id, message: ROLLED_BACK };
}
