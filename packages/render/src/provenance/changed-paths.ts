import { append, type FieldPath, fingerprint, getField, isMap, sameValue, type Value } from '@veranda/krm';

/** The fields of `after` that `before` lacks or has otherwise. A list item that only moved is no change. */
export function changedPaths(before: Value | undefined, after: Value, path: FieldPath = []): FieldPath[] {
  if (sameValue(before, after)) return [];
  if (isMap(after) && Object.keys(after).length > 0) {
    return Object.entries(after).flatMap(([key, child]) => changedPaths(getField(before, key), child, [...path, key]));
  }
  if (!Array.isArray(before) || !Array.isArray(after) || after.length === 0) return [path];
  const sources = pairItems(before, after);
  return after.flatMap((item, index) => {
    const source = sources[index];
    return source === undefined ? [[...path, index]] : changedPaths(before[source], item, [...path, index]);
  });
}

/** Where a field of `before` is in `after`, following list items that moved; undefined if its item is gone. */
export function pathFollower(before: Value, after: Value): (path: FieldPath) => FieldPath | undefined {
  const destinations = new Map<Value[], Map<number | undefined, number>>();
  return (path) => {
    let [old, next]: (Value | undefined)[] = [before, after];
    const followed: (string | number)[] = [];
    for (const step of path) {
      if (typeof step === 'string') {
        [old, next] = [getField(old, step), getField(next, step)];
        followed.push(step);
        continue;
      }
      if (!Array.isArray(old) || !Array.isArray(next)) return undefined;
      const moves = destinations.get(old) ?? new Map(pairItems(old, next).map((source, index) => [source, index]));
      destinations.set(old, moves);
      const index = moves.get(step);
      if (index === undefined) return undefined;
      [old, next] = [old[step], next[index]];
      followed.push(index);
    }
    return followed;
  };
}

/** For each item of `after`, the item of `before` that it equals, or else shares its name or its position with. */
function pairItems(before: readonly Value[], after: readonly Value[]): (number | undefined)[] {
  const sources: (number | undefined)[] = after.map(() => undefined);
  const free = new Set(before.keys());
  const nameOf = (item: Value, index: number): string => fingerprint(getField(item, 'name') ?? [index]);
  for (const identify of [fingerprint, nameOf, (_: Value, index: number) => String(index)]) {
    const candidates = new Map<string, number[]>();
    for (const index of [...free].reverse()) append(candidates, identify(before[index] ?? null, index), index);
    for (const [index, item] of after.entries()) {
      sources[index] ??= candidates.get(identify(item, index))?.pop();
      free.delete(sources[index] ?? -1);
    }
  }
  return sources;
}
