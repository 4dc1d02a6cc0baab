import { getField, isMap, mapAt, setField, type ValueMap } from '@veranda/krm';

/** A JSON merge patch: maps are merged, null removes a field, and anything else is replaced. */
export function withMergePatch(base: ValueMap, patch: ValueMap): ValueMap {
  const merged = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else setField(merged, key, isMap(value) ? withMergePatch(mapAt(getField(base, key)) ?? {}, value) : value);
  }
  return merged;
}
