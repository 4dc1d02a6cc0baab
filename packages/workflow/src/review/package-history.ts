import { sameFiles, VerandaError } from '@veranda/krm';
import type { HistoryEntry } from '@veranda/store';
import type { Revision } from '../catalog/revision';
import { createDraft } from '../drafts/create-draft';
import { requireLifecycle } from '../drafts/draft-content';
import type { Intent, Services } from '../services';
import { checksOf } from './checks';
import { propose } from './lifecycle';

export interface Publication {
  /** The last proposal; undefined for a tag that was pushed by hand. */
  readonly proposed: HistoryEntry | undefined;
  readonly approved: HistoryEntry | undefined;
}

export async function publicationOf({ repository, stored }: Revision): Promise<Publication> {
  const history = await repository.store.history(stored);
  const last = (action: HistoryEntry['action']): HistoryEntry | undefined =>
    history.find((entry) => entry.action === action);
  return { proposed: last('proposed'), approved: last('approved') };
}

/**
 * Proposes an earlier revision's content as a new one; approving stays a decision of its own. If that content no longer
 * passes the checks, it is left as a draft, which says why.
 */
export async function rollBack(services: Services, { id, actor, message }: Omit<Intent, 'version'>): Promise<Revision> {
  const earlier = await services.catalog.revision(id);
  requireLifecycle(earlier, 'Published', 'DeletionProposed');
  const { package: name, revision } = earlier.stored;
  const deployed = earlier.siblings.find(({ stored }) => stored.onBranch);
  if (deployed && sameFiles(await deployed.files(), await earlier.files())) {
    const message = `The branch already holds the content of ${earlier.label}. Choose another revision.`;
    throw new VerandaError('conflict', 'nothing-to-undo', message);
  }
  const taken = new Set(earlier.siblings.map(({ stored }) => stored.workspace));
  const stem = revision > 0 ? `back-to-v${revision}` : 'roll-back';
  let workspace = stem;
  for (let count = 2; taken.has(workspace); count++) workspace = `${stem}-${count}`;

  const request = {
    repository: earlier.repository.settings.name,
    package: name,
    workspace,
    source: { type: 'copy', from: id },
  } as const;
  const draft = await createDraft(services, request, actor);
  if ((await checksOf(services, draft)).some(({ passed }) => !passed)) return draft;
  const why = `Roll back to ${earlier.label}${message ? `: ${message}` : ''}`;
  return propose(services, { id: draft.id, version: draft.stored.version, actor, message: why });
}
