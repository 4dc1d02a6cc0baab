import type { Catalog } from './catalog';

type Recall<Value> = (catalog: Catalog, subject: object, derive: () => Value) => Value;

/** Revisions and their lists are replaced, never changed, so what follows from one holds for as long as it exists. */
export function remembered<Key extends object, Value>(derive: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => known.get(key) ?? (known.set(key, derive(key)).get(key) as Value);
}

/** For what also depends on the rest of the catalog: all who ask about a subject share one answer until anything changes. */
export function rememberedUntilChange<Value>(): Recall<Value> {
  const known = new WeakMap<object, { readonly generation: number; readonly value: Value }>();
  return ({ generation }, subject, derive) => {
    const last = known.get(subject);
    if (last?.generation === generation) return last.value;
    const value = derive();
    known.set(subject, { generation, value });
    return value;
  };
}
