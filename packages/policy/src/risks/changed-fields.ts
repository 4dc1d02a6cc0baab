import { amountOf, type FieldPath, getField, isMap, isScalar, sameValue, type Value } from '@veranda/krm';

export interface ChangedField {
  readonly path: FieldPath;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

const AMOUNT_MAPS = new Set<unknown>(['requests', 'limits', 'capacity', 'overhead']);

/** The innermost fields in which two values differ. An empty map is as good as none. */
export function changedFields(before: Value | undefined, after: Value | undefined, path: FieldPath): ChangedField[] {
  if (sameValue(before, after)) return [];
  if ([before, after].every((value) => value === undefined || isMap(value))) {
    const keys = new Set([before, after].flatMap((value) => Object.keys(value ?? {})));
    return [...keys]
      .sort()
      .flatMap((key) => changedFields(getField(before, key), getField(after, key), [...path, key]));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.flatMap((item, at) => changedFields(before[at], item, [...path, at]));
  const isAmount = AMOUNT_MAPS.has(path.at(-2)) || path.at(-1) === 'sizeLimit';
  if (isAmount && amountOf(before) !== undefined && amountOf(before) === amountOf(after)) return [];
  return [{ path, before, after }];
}

/** A word of the line that made the change. */
export function hintOf({ path, after }: ChangedField): string {
  // A kustomization sets an image by its tag alone.
  return isScalar(after) && after !== null ? String(after).replace(/^.*:(?=.)/s, '') : String(path.at(-1));
}
