import { VerandaError } from '@veranda/krm';
import type { Services } from '../../services';
import { countOf } from '../../words';
import { type JobRequest, variantsOf } from '../jobs/job-record';
import type { BulkContext, BulkWork } from './bulk-work';
import { removeAll } from './remove-all';
import { resolveAll } from './resolve-all';
import { rollBack } from './roll-back';
import { rollOut } from './roll-out';
import { stepAll } from './step-all';

export function workFor(context: BulkContext, request: JobRequest): BulkWork {
  switch (request.action) {
    case 'rollout':
      return rollOut(context, request.to);
    case 'resolve':
      return resolveAll(context, request.decisions);
    case 'rollback':
      return rollBack(context, request);
    case 'remove':
    case 'approve-removal':
    case 'reject-removal':
      return removeAll(context, request);
    default:
      return stepAll(context, request.action, request);
  }
}

const VERBS = {
  propose: 'Propose',
  approve: 'Approve',
  reject: 'Reject',
  rollback: 'Roll back',
  remove: 'Propose to remove',
  'approve-removal': 'Remove',
  'reject-removal': 'Keep',
};

/** Refuses a request that could only fail for every item. */
export async function titleOf({ catalog }: Services, request: JobRequest): Promise<string> {
  const sites = countOf(variantsOf(request).length, 'site');
  if (request.action === 'resolve') return `Settle ${countOf(request.decisions.length, 'conflict')} at ${sites}`;
  if (request.action !== 'rollout') return `${VERBS[request.action]} ${sites}`;
  const { label, isPublished } = await catalog.revision(request.to);
  if (isPublished) return `Roll out ${label} to ${sites}`;
  throw new VerandaError('conflict', 'wrong-lifecycle', `${label} is not published. Publish it before rolling it out.`);
}
