import { hasCode, VerandaError } from '@veranda/krm';
import { repositoryOf } from '../../catalog/catalog';
import type { Revision } from '../../catalog/revision';
import { approveDeletion, proposeDeletion, rejectDeletion } from '../../review/lifecycle';
import type { RemovalRequest } from '../jobs/job-record';
import { type BulkContext, type BulkWork, type Done, refresherFor } from './bulk-work';

const STEPS = {
  remove: { take: proposeDeletion, doneIn: 'DeletionProposed', outcome: 'Proposed for removal' },
  'approve-removal': { take: approveDeletion, doneIn: undefined, outcome: 'Taken off the branch' },
  'reject-removal': { take: rejectDeletion, doneIn: 'Published', outcome: 'Kept' },
} as const;

/** Proposes, approves or rejects the deletion of each package's revision on the branch. It needs no variant. */
export function removeAll({ services, actor }: BulkContext, { action, revisions, message }: RemovalRequest): BulkWork {
  const { take, doneIn, outcome } = STEPS[action];
  const named = new Map(revisions.map((revision) => [revision.variant ?? revision.id, revision]));
  const refresh = refresherFor();

  async function find(id: string): Promise<Revision | undefined> {
    await refresh(await services.catalog.repository(repositoryOf(id)));
    return services.catalog.revision(id).catch((error: unknown) => {
      if (action === 'approve-removal' && hasCode(error, 'no-such-revision')) return undefined;
      throw error;
    });
  }

  async function run(name: string): Promise<Done> {
    const { id, version } = named.get(name) as RemovalRequest['revisions'][number];
    const revision = await find(id);
    if (!revision) return { message: 'Not on the branch' };
    if (!revision.stored.onBranch) {
      const text = `${revision.label} is not the branch's revision. Name the one whose \`onBranch\` is true.`;
      throw new VerandaError('invalid', 'not-on-branch', text);
    }
    if (revision.stored.lifecycle !== doneIn) await take(services, { id, version, actor, message });
    return { revision: doneIn && id, message: outcome };
  }

  return { run };
}
