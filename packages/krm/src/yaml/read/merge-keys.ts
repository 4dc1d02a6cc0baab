import { isMap, setField, type Value, type ValueMap } from '../../values';

/** The fields that the value of a `<<` key brings; in a list of maps the first wins. Undefined if it is not maps. */
export function inheritedFields(source: Value | undefined): ValueMap | undefined {
  const fields: ValueMap = {};
  for (const map of Array.isArray(source) ? source : [source]) {
    if (!isMap(map)) return undefined;
    for (const [key, value] of Object.entries(map)) if (!Object.hasOwn(fields, key)) setField(fields, key, value);
  }
  return fields;
}
