import type { JobAction } from '../../jobs/job-action';
import { type CatchUpRequest, catchUpAction } from './catch-up';
import { type DiscardRequest, discardAction } from './discard';
import { type EditRequest, editAction } from './edit';
import { type RemovalRequest, removalAction } from './removal';
import { type ResolveRequest, resolveAction } from './resolve';
import { type RevertRequest, revertAction } from './revert';
import { type RollBackRequest, rollBackAction } from './roll-back';
import { type RollOutRequest, rollOutAction } from './roll-out';
import { type StepRequest, stepAction } from './step';
import type { ActionDeps } from './targets';

/** All that a job can do. To add an action, write its module and name it here. */
export function jobActions(deps: ActionDeps): Record<JobRequest['action'], JobAction<JobRequest>> {
  return {
    rollout: rollOutAction(deps),
    resolve: resolveAction(deps),
    propose: stepAction(deps, 'propose'),
    approve: stepAction(deps, 'approve'),
    reject: stepAction(deps, 'reject'),
    'catch-up': catchUpAction(deps),
    discard: discardAction(deps),
    edit: editAction(deps),
    rollback: rollBackAction(deps),
    revert: revertAction(deps),
    remove: removalAction(deps, 'remove'),
    'approve-removal': removalAction(deps, 'approve-removal'),
    'reject-removal': removalAction(deps, 'reject-removal'),
  };
}

export type JobRequest =
  | RollOutRequest
  | ResolveRequest
  | StepRequest
  | CatchUpRequest
  | DiscardRequest
  | EditRequest
  | RollBackRequest
  | RevertRequest
  | RemovalRequest;
