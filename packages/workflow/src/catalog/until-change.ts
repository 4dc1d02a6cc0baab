import type { Catalog } from './catalog';

type Recall<Value> = (catalog: Catalog, subject: object, derive: () => Value) => Value;

/** For what depends on the whole catalog: all who ask about a subject share one answer until anything changes. */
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
