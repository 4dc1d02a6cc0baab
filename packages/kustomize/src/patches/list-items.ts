import { getField, isScalar, sameValue, type Value } from '@veranda/krm';

/** The fields that tell an item from its neighbours, most telling first. */
const KEYS = ['name', 'mountPath', 'containerPort', 'port', 'key', 'host', 'path', 'ip', 'topologyKey', 'type'];

/** What an item is called. A flag such as `--port=80` is the same flag whatever its value. */
export function nameOf(item: Value | undefined): string | undefined {
  if (isScalar(item)) return String(item).split('=')[0];
  const name = KEYS.map((key) => getField(item, key)).find((value) => value !== undefined && isScalar(value));
  return name === undefined ? undefined : String(name);
}

/** Where the item at an index of a list is in a later version of it; undefined if it is gone. */
export function followItem(was: readonly Value[], index: number, now: readonly Value[]): number | undefined {
  const item = was[index];
  const where = (test: (other: Value) => boolean): number[] => now.flatMap((other, at) => (test(other) ? [at] : []));
  const name = nameOf(item);
  const equal = where((other) => sameValue(other, item));
  const found = equal.length > 0 || name === undefined ? equal : where((other) => nameOf(other) === name);
  if (found.length > 0) return found.includes(index) ? index : found[0];
  // An item without a name that changed while all around it stayed is the same item.
  const stayed = was.length === now.length && was.every((other, at) => at === index || sameValue(other, now[at]));
  return stayed && (name === undefined || isScalar(item)) ? index : undefined;
}
