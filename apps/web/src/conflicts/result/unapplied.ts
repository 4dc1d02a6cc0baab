import type { Conflict } from '@veranda/api';
import { createStore, useStore } from '../../ui/store';
import { compose } from '../hunks/compose';
import { type Result, savedResult } from './result-text';

/** A result that was typed or picked. It stays after it is applied, so that undoing the choice brings it back. */
export interface Unapplied extends Result {
  readonly applied?: boolean;
}

type Entries = Readonly<Record<string, Unapplied | undefined>>;

const STORAGE_KEY = 'veranda.results';

/** Kept through other conflicts, other tabs, a refusal, someone else's choice and a reload. */
const store = createStore<Entries>(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}'));
store.subscribe(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(store.get())));

function keyOf(revisionId: string, { id, signature }: Conflict): string {
  return `${revisionId} ${id} ${signature}`;
}

export function setUnapplied(revisionId: string, conflict: Conflict, result: Unapplied | undefined): void {
  store.update((entries) => ({ ...entries, [keyOf(revisionId, conflict)]: result }));
}

export function unappliedAt(revisionId: string, conflict: Conflict): Unapplied | undefined {
  const entry = store.get()[keyOf(revisionId, conflict)];
  return entry?.applied && conflict.resolution ? undefined : entry;
}

/** The text at a conflict that exists only in this browser. Picked passages are not counted: a click makes them again. */
export function typedAt(revisionId: string, conflict: Conflict): string | undefined {
  const entry = unappliedAt(revisionId, conflict);
  if (!entry || entry.text === savedResult(conflict)?.text) return undefined;
  return conflict.hunks && entry.text === compose(conflict.hunks, entry.picks) ? undefined : entry.text;
}

/** Draws the component again whenever what the functions above answer may have changed. */
export function useUnapplied(): void {
  useStore(store);
}
