/** Adds to the list under a key, and gives its new length. */
export function append<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): number {
  const group = groups.get(key) ?? [];
  groups.set(key, group);
  return group.push(item);
}

/** `Map.groupBy`, which Node 20 lacks. An item without a key is left out. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key | undefined): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) append(groups, key, item);
  }
  return groups;
}
