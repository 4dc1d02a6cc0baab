import { getField, isMap, setField, type Value, type ValueMap } from './values';

/** Map keys and list positions, from a document's root to a field. */
export type FieldPath = readonly (string | number)[];

export function valueAt(root: Value | undefined, path: FieldPath): Value | undefined {
  let value = root;
  for (let at = 0; at < path.length && value !== undefined; at++) {
    const step = path[at] as string | number;
    if (typeof step === 'string') value = getField(value, step);
    else value = Array.isArray(value) ? value[step] : undefined;
  }
  return value;
}

export function stringAt(root: Value | undefined, ...path: FieldPath): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function mapAt(root: Value | undefined, ...path: FieldPath): ValueMap | undefined {
  const value = valueAt(root, path);
  return isMap(value) ? value : undefined;
}

/** The list at a path, or an empty one. */
export function listAt(root: Value | undefined, ...path: FieldPath): Value[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** The map at a path of keys, created where it is missing or is no map. */
export function ensureMap(root: ValueMap, ...keys: readonly string[]): ValueMap {
  let map = root;
  for (const key of keys) {
    const child = mapAt(map, key) ?? {};
    setField(map, key, child);
    map = child;
  }
  return map;
}

/** For messages: `spec.containers[0].image`, or `metadata.labels["app.kubernetes.io/name"]`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number' || !/^[\p{L}\p{N}_$-]+$/u.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}
