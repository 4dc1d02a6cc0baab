import { hasCode } from '@veranda/krm';
import { z } from 'zod';
import { countOf } from '../../basics/words';
import type { Intent } from '../../catalog/intent';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { discard, type ReviewDeps } from '../../revisions/review/lifecycle';
import { variantBehind } from '../../variants/desired/variant-source';
import { type ActionDeps, intentsOf, namedRevisions, revisionTargets } from './targets';
import { together } from './together';

const schema = namedRevisions.extend({ action: z.literal('discard') });
export type DiscardRequest = z.infer<typeof schema>;

/** Discards each draft or proposal through the same function as a single one. */
export function discardAction(deps: ActionDeps): JobAction<DiscardRequest> {
  return {
    schema,
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: ({ revisions }) => `Discard ${countOf(revisions.length, 'revision')}`,
    workFor(request, user): DirectWork {
      const intentOf = intentsOf(request, user.actor);
      // A pull request that followed each step could merge an approved proposal before its turn to be discarded.
      return together(deps, user, intentOf, (own) => ({ run: (name) => discardOnce(own, intentOf(name)) }));
    },
  };
}

/** One that went before a crash counts as done. */
async function discardOnce(deps: ActionDeps & ReviewDeps, intent: Intent): Promise<Done> {
  try {
    const found = await deps.catalog.revision(intent.id, intent.version);
    const variant = variantBehind(deps.fleet, found);
    // The variant's next draft has the same id, and a history of its own.
    if (variant && found.stored.version !== intent.version) {
      const isNew = !(await found.history()).some(({ version }) => version === intent.version);
      if (isNew) return { revision: found.id, message: `Already gone. The variant ${variant} has made a new draft` };
    }
    await discard(deps, intent);
    return { message: variant ? `Discarded. The variant ${variant} will make a new draft` : 'Discarded' };
  } catch (error) {
    if (hasCode(error, 'no-such-revision')) return { message: 'Already gone' };
    throw error;
  }
}
