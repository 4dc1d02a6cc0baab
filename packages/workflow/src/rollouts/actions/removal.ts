import { hasCode, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { Intent } from '../../catalog/intent';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { proposeDeletion, rejectDeletion } from '../../revisions/review/lifecycle';
import { approveDeletion, type DeletionDeps } from '../../variants/approve-deletion';
import {
  type ActionDeps,
  countOfItems,
  type DecidedRevisions,
  decidedRevisions,
  intentsOf,
  revisionTargets,
} from './targets';
import { together } from './together';

const STEPS = {
  remove: {
    verb: 'Propose to remove',
    take: proposeDeletion,
    doneIn: 'DeletionProposed',
    outcome: 'Proposed for removal',
  },
  'approve-removal': { verb: 'Remove', take: approveDeletion, doneIn: undefined, outcome: 'Taken off the branch' },
  'reject-removal': { verb: 'Keep', take: rejectDeletion, doneIn: 'Published', outcome: 'Kept' },
} as const;

export type RemovalRequest = DecidedRevisions & { action: keyof typeof STEPS };

/** Proposes, approves or rejects the deletion of each package's revision on the branch. */
export function removalAction(deps: ActionDeps, action: keyof typeof STEPS): JobAction<RemovalRequest> {
  const { verb, take, doneIn, outcome } = STEPS[action];

  async function run(own: DeletionDeps, intent: Intent): Promise<Done> {
    const revision = await deps.catalog.latest(intent.id).catch((error: unknown) => {
      if (action !== 'approve-removal' || !hasCode(error, 'no-such-revision')) throw error;
    });
    if (!revision) return { message: 'Not on the branch' };
    if (!revision.stored.onBranch) {
      const text = `${revision.label} is not the branch's revision. Name the one whose \`onBranch\` is true.`;
      throw new VerandaError('invalid', 'not-on-branch', text);
    }
    if (revision.stored.lifecycle !== doneIn) await take(own, intent);
    return { revision: doneIn && intent.id, message: outcome };
  }

  return {
    schema: decidedRevisions.extend({ action: z.literal(action) }),
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `${verb} ${countOfItems(request, 'package')}`,
    workFor(request, user): DirectWork {
      const intentOf = intentsOf(request, user.actor);
      return together(deps, user, intentOf, (own) => ({ run: (name) => run(own, intentOf(name)) }));
    },
  };
}
