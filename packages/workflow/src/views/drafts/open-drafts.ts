import type { Catalog } from '../../catalog/catalog';
import type { Revision } from '../../catalog/revision';
import { findRevisions } from '../../catalog/search';
import type { Candidate } from '../fleet/examine';
import type { InboxChecks } from '../inbox/inbox-checks';

export interface DraftFilter {
  readonly workspace?: string;
  readonly repository?: string;
  readonly lifecycle?: 'Draft' | 'Proposed';
  readonly q?: string;
}

/** Drafts and proposals. Other people's pull requests are not among them, since their steps mean something else. */
export async function openDrafts(
  catalog: Catalog,
  { workspace, lifecycle, ...filter }: DraftFilter,
  sees: (repository: string) => boolean,
): Promise<Revision[]> {
  return (await findRevisions(catalog, { ...filter, lifecycle, sees })).filter(
    ({ isPublished, stored }) =>
      !isPublished && !stored.foreign && (workspace ?? stored.workspace) === stored.workspace,
  );
}

/** With what the inbox's checks know of each after `patienceMs`. They go on by themselves. */
export async function withCheckResults(
  { inboxChecks }: { readonly inboxChecks: InboxChecks },
  revisions: readonly Revision[],
  patienceMs: number,
): Promise<{ candidates: Candidate[]; pending: number }> {
  // A proposal has passed them, and one with conflicts is not reviewed yet.
  const drafts = revisions.filter(({ stored, hasConflicts }) => stored.lifecycle === 'Draft' && !hasConflicts);
  const checked = await inboxChecks.statusesOf(drafts, patienceMs);
  const failing = new Set(checked.flatMap((it) => (it.pending || it.status.kind === 'draft' ? [] : [it.revision])));
  return {
    candidates: revisions.map((revision) => ({ revision, fails: failing.has(revision) })),
    pending: checked.filter(({ pending }) => pending).length,
  };
}
