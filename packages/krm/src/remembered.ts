/** Works something out once for each object, and forgets it with the object, which must never change. */
export function remembered<Key extends object, Value extends NonNullable<unknown>>(
  derive: (key: Key) => Value,
): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => known.get(key) ?? (known.set(key, derive(key)).get(key) as Value);
}

/** Works something out when it is first asked for. */
export function once<Value extends NonNullable<unknown>>(work: () => Value): () => Value {
  let result: Value | undefined;
  return () => (result ??= work());
}
