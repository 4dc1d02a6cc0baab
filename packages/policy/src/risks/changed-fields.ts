import { amountOf, type FieldPath, getField, isMap, isScalar, sameValue, type Value } from '@veranda/krm';

export interface ChangedField {
  readonly path: FieldPath;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

/** The API server cannot tell `false` from a field that is left out in these. */
const PLAIN_FLAGS = new Set<unknown>(['readOnly', 'hostNetwork', 'hostPID', 'hostIPC', 'stdin', 'stdinOnce', 'tty']);
/** In these, an empty text is a value. */
const TEXT_MAPS = new Set<unknown>(['labels', 'matchLabels', 'annotations', 'nodeSelector', 'parameters', 'data']);
const AMOUNT_MAPS = new Set<unknown>(['requests', 'limits', 'capacity', 'overhead']);

/** The innermost fields in which two values differ, as the API server would store them. */
export function changedFields(before: Value | undefined, after: Value | undefined, path: FieldPath): ChangedField[] {
  if (sameValue(before, after)) return [];
  const [was, now] = [before, after].map((value) => (isUnset(value, path) ? undefined : value));
  if ([was, now].every((value) => value === undefined || isMap(value))) {
    const keys = new Set([was, now].flatMap((value) => Object.keys(value ?? {})));
    return [...keys].sort().flatMap((key) => changedFields(getField(was, key), getField(now, key), [...path, key]));
  }
  if (Array.isArray(was) && Array.isArray(now) && was.length === now.length)
    return now.flatMap((item, at) => changedFields(was[at], item, [...path, at]));
  const isAmount = AMOUNT_MAPS.has(path.at(-2)) || path.at(-1) === 'sizeLimit';
  if (isAmount && amountOf(was) !== undefined && amountOf(was) === amountOf(now)) return [];
  return [{ path, before: was, after: now }];
}

function isUnset(value: Value | undefined, path: FieldPath): boolean {
  if (value === false) return PLAIN_FLAGS.has(path.at(-1));
  if (value === '') return !TEXT_MAPS.has(path.at(-2)) && path.at(-1) !== 'storageClassName';
  return value === null || (Array.isArray(value) && value.length === 0);
}

/** A word of the line that made the change. */
export function hintOf({ path, after }: ChangedField): string {
  // A kustomization sets an image by its tag alone.
  return isScalar(after) && after !== null ? String(after).replace(/^.*:(?=.)/s, '') : String(path.at(-1));
}
