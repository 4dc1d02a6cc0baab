import { type FieldPath, isMap, isScalar, listAt, mapAt, stringAt, type Value, type ValueMap } from '@veranda/krm';

export interface Located {
  readonly value: ValueMap;
  readonly path: FieldPath;
}

/** A pod's spec, with the labels of its template. */
export interface Pod extends Located {
  readonly labels: ValueMap;
}

const MOST_DEPTH = 6;

/** The pods of any kind of resource, since custom kinds embed the same spec. */
export function podsOf(resource: Value | undefined): Pod[] {
  const within = (value: Value | undefined, path: FieldPath, parent: Value | undefined): Pod[] => {
    if (value === undefined || isScalar(value) || path.length > MOST_DEPTH) return [];
    if (Array.isArray(value)) return value.flatMap((item, at) => within(item, [...path, at], value));
    // A policy's pattern has containers too, but none with both a name and an image.
    const runs = listAt(value, 'containers').some(
      (it) => /^[a-z\d]/.test(stringAt(it, 'name') ?? '') && stringAt(it, 'image'),
    );
    if (runs) return [{ value, path, labels: mapAt(parent, 'metadata', 'labels') ?? {} }];
    return Object.entries(value).flatMap(([key, child]) => within(child, [...path, key], value));
  };
  return within(mapAt(resource, 'spec'), ['spec'], resource);
}

export function containersOf(pod: Located): Located[] {
  return [...entriesAt(pod, 'initContainers'), ...entriesAt(pod, 'containers')];
}

/** The maps in a list. */
export function entriesAt({ value, path }: Located, ...below: FieldPath): Located[] {
  return listAt(value, ...below).flatMap((item, at) =>
    isMap(item) ? { value: item, path: [...path, ...below, at] } : [],
  );
}
