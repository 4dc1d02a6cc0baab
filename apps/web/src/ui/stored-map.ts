import { useEffect, useSyncExternalStore } from 'react';
import { createStore, type Store } from './store';

export interface Stored<Value> {
  readonly value: Value;
  /** False if the browser had no room for it, so that it lasts only as long as this page. */
  readonly isStored: boolean;
}

export interface StoredMap<Value> {
  readonly entries: Store<ReadonlyMap<string, Stored<Value>>>;
  readonly get: (key: string) => Value | undefined;
  /** Undefined removes. */
  readonly set: (key: string, value: Value | undefined) => void;
}

/** Values that outlive a reload, each as JSON under `prefix` and its key. Writing one needs no mounted component. */
export function createStoredMap<Value>(storage: Storage, prefix: string): StoredMap<Value> {
  const entries = createStore<ReadonlyMap<string, Stored<Value>>>(new Map());
  const remember = (key: string, entry: Stored<Value> | undefined): void =>
    entries.update((all) => {
      const next = new Map(all);
      if (entry) next.set(key, entry);
      else next.delete(key);
      return next;
    });
  const load = (name: string | null): void => {
    if (!name?.startsWith(prefix)) return;
    const value = parse<Value>(storage.getItem(name));
    remember(name.slice(prefix.length), value === undefined ? undefined : { value, isStored: true });
  };

  for (const name of Object.keys(storage)) load(name);
  // The browser's tabs share `localStorage`, and each would write over the other's.
  window.addEventListener('storage', ({ key, storageArea }) => storageArea === storage && load(key));
  window.addEventListener('beforeunload', (event) => {
    if ([...entries.get().values()].some(({ isStored }) => !isStored)) event.preventDefault();
  });
  return {
    entries,
    get: (key) => entries.get().get(key)?.value,
    set: (key, value) => {
      if (value === undefined) storage.removeItem(prefix + key);
      remember(key, value === undefined ? undefined : { value, isStored: tryToStore(storage, prefix + key, value) });
    },
  };
}

export function useStored<Value>(map: StoredMap<Value>, key: string): Value | undefined {
  return useSyncExternalStore(map.entries.subscribe, () => map.get(key));
}

const shownTexts = new Map<string, () => unknown>();

/** The same for text in `sessionStorage`, which goes with its tab. Closing the tab asks while such text is unsent. */
export function useTabText<Value>(map: StoredMap<Value>, key: string): Value | undefined {
  useEffect(() => {
    shownTexts.set(key, () => map.get(key));
    window.addEventListener('beforeunload', askAboutShownTexts);
  }, [map, key]);
  return useStored(map, key);
}

function askAboutShownTexts(event: BeforeUnloadEvent): void {
  if ([...shownTexts.values()].some((read) => read())) event.preventDefault();
}

function parse<Value>(text: string | null): Value | undefined {
  try {
    return JSON.parse(text ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

function tryToStore(storage: Storage, name: string, value: unknown): boolean {
  try {
    storage.setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
