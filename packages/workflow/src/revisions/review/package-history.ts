import type { HistoryEntry } from '@veranda/store';
import type { Revision } from '../../catalog/revision';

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
