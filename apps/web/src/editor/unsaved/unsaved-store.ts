import { createStore, useStore } from '../../ui/store';
import { type Edits, isEmpty } from './edits';

export interface Unsaved {
  readonly edits: Edits;
  /** False if the browser had no room for them, so that they last only as long as this page. */
  readonly stored: boolean;
}

const PREFIX = 'veranda.unsaved.';
const byRevision = createStore<ReadonlyMap<string, Unsaved>>(new Map());

export const onUnsavedChange = byRevision.subscribe;

export function unsavedEdits(revisionId: string): Edits | undefined {
  return byRevision.get().get(revisionId)?.edits;
}

export function useUnsaved(revisionId: string): Unsaved | undefined {
  return useStore(byRevision).get(revisionId);
}

export function keepEdits(revisionId: string, edits: Edits | undefined): void {
  const kept = edits && !isEmpty(edits) ? { edits, stored: store(revisionId, edits) } : undefined;
  if (!kept) localStorage.removeItem(PREFIX + revisionId);
  remember(revisionId, kept);
}

function store(revisionId: string, edits: Edits): boolean {
  try {
    localStorage.setItem(PREFIX + revisionId, JSON.stringify(edits));
    return true;
  } catch {
    return false;
  }
}

function remember(revisionId: string, unsaved: Unsaved | undefined): void {
  byRevision.update((all) => {
    const next = new Map(all);
    if (unsaved) next.set(revisionId, unsaved);
    else next.delete(revisionId);
    return next;
  });
}

function load(key: string | null): void {
  if (!key?.startsWith(PREFIX)) return;
  const text = localStorage.getItem(key);
  remember(key.slice(PREFIX.length), text === null ? undefined : { edits: JSON.parse(text), stored: true });
}

for (const key of Object.keys(localStorage)) load(key);
// The browser's tabs share one set of edits, or each would write over the other's.
window.addEventListener('storage', ({ key }) => load(key));
window.addEventListener('beforeunload', (event) => {
  if ([...byRevision.get().values()].some(({ stored }) => !stored)) event.preventDefault();
});
