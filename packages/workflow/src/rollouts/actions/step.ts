import { hasCode, sameFiles } from '@veranda/krm';
import { z } from 'zod';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { approve, propose, type ReviewDeps, reject } from '../../revisions/review/lifecycle';
import { isRenderOf } from '../../revisions/saving/save-content';
import {
  type ActionDeps,
  countOfItems,
  type DecidedRevisions,
  decidedRevisions,
  intentsOf,
  revisionTargets,
  untilFollowed,
} from './targets';
import { together } from './together';

const STEPS = {
  propose: { verb: 'Propose', take: propose, leaves: 'proposed' },
  approve: { verb: 'Approve', take: approve, leaves: 'approved' },
  reject: { verb: 'Reject', take: reject, leaves: 'rejected' },
} as const;

type Step = keyof typeof STEPS;
export type StepRequest = DecidedRevisions & { action: Step };

/** Takes each revision one step through the same function, and so the same checks, as a single one. */
export function stepAction(deps: ActionDeps, step: Step): JobAction<StepRequest> {
  return {
    schema: decidedRevisions.extend({ action: z.literal(step) }),
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `${STEPS[step].verb} ${countOfItems(request)}`,
    workFor(request, user): DirectWork {
      const intentOf = intentsOf(request, user.actor);
      const workWith = (own: ReviewDeps): DirectWork => ({
        async run(name): Promise<Done> {
          const revision = await takeOnce(own, step, intentOf(name));
          return { revision: revision.id, message: outcomeOf(revision) };
        },
        after: (name) => untilFollowed(deps, intentOf(name).id),
      });
      return together(deps, user, intentOf, workWith, async (id) => outcomeOf(await deps.catalog.revision(id)));
    },
  };
}

function outcomeOf({ stored: { lifecycle, revision } }: Revision): string {
  if (lifecycle === 'Draft') return 'Back to draft';
  return lifecycle === 'Proposed' ? 'Proposed' : `Published${revision > 0 ? ` as v${revision}` : ''}`;
}

/** A step that was taken before a crash counts as done, and one that was cut short is finished. */
async function takeOnce(deps: ReviewDeps, step: Step, intent: Intent): Promise<Revision> {
  const { take, leaves } = STEPS[step];
  try {
    return await take(deps, intent);
  } catch (error) {
    if (!hasCode(error, 'stale-version')) throw error;
    const revision = await deps.catalog.revision(intent.id, error.details.version as string | undefined);
    const history = await revision.history();
    const seenAt = history.findIndex(({ version }) => version === intent.version);
    const since = history.slice(0, Math.max(seenAt, 0)).reverse();
    const next = since.find(({ action }) => action !== 'saved');
    const lastSave = (next ? since.slice(0, since.indexOf(next)) : since).at(-1)?.version;
    if (since.length === 0 || (next && next.action !== leaves)) throw error;
    // Proposing renders and approving renews the marks, each in a write of its own. Only the content tells those from edits.
    const isAsSeen =
      lastSave === undefined ||
      (step === 'propose'
        ? await isRenderOf(deps, revision, intent.version, lastSave)
        : sameFiles(await revision.files(intent.version), await revision.files(lastSave)));
    if (!isAsSeen) throw error;
    return next ? revision : take(deps, { ...intent, version: revision.stored.version });
  }
}
