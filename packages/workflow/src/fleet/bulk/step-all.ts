import { hasCode } from '@veranda/krm';
import type { HistoryEntry } from '@veranda/store';
import type { Revision } from '../../catalog/revision';
import { approve, propose, reject } from '../../review/lifecycle';
import { isRollBack } from '../../roll-back/workspaces';
import type { Intent } from '../../services';
import type { NamedRevisions } from '../jobs/job-record';
import type { BulkContext, BulkWork, Done } from './bulk-work';

const STEPS = {
  propose: { take: propose, leaves: 'proposed' },
  approve: { take: approve, leaves: 'approved' },
  reject: { take: reject, leaves: 'rejected' },
} as const;

/** Takes each revision one step through the same function, and so the same checks, as a single one. */
export function stepAll(
  { services, variants, actor }: BulkContext,
  step: keyof typeof STEPS,
  { revisions, message }: NamedRevisions,
): BulkWork {
  const { take, leaves } = STEPS[step];
  const named = new Map(revisions.map(({ variant, id, version }) => [variant, { id, version, actor, message }]));
  const done = ({ id, stored }: Revision): Done => ({
    revision: id,
    message: { proposed: 'Proposed', rejected: 'Back to draft', approved: `Published as v${stored.revision}` }[leaves],
  });

  async function run(name: string): Promise<Done> {
    const revision = await takeOnce(named.get(name) as Intent);
    // Once the job has ended, the variant has followed.
    if (isRollBack(revision) && !revision.repository.settings.cluster) await variants.reconcile([name]);
    return done(revision);
  }

  async function takeOnce(intent: Intent): Promise<Revision> {
    try {
      return await take(services, intent);
    } catch (error) {
      if (!hasCode(error, 'stale-version')) throw error;
      const revision = await services.catalog.revision(intent.id, error.details.version as string | undefined);
      const since = await stepsSince(revision, intent.version);
      // Proposing renders first, in a write of its own.
      const isRender = (entry: HistoryEntry): boolean =>
        step === 'propose' && entry.action === 'saved' && entry.message === 'Render';
      const next = since.find((entry) => !isRender(entry));
      if (next?.action === leaves) return revision;
      if (next || since.length === 0) throw error;
      return take(services, { ...intent, version: revision.stored.version });
    }
  }

  return { run };
}

/** Oldest first; none if the revision never had that version. */
async function stepsSince({ repository, stored }: Revision, version: string): Promise<HistoryEntry[]> {
  const history = await repository.store.history(stored);
  const at = history.findIndex((entry) => entry.version === version);
  return history.slice(0, Math.max(at, 0)).reverse();
}
