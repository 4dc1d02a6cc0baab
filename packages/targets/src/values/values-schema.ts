import { SCHEMA_FILE, VALUES_FILE } from '@veranda/helm';
import {
  childOf,
  DEFINITIONS,
  type Entry,
  type Files,
  isMap,
  isScalar,
  lineCommentOf,
  linesAbove,
  listAt,
  mapAt,
  parseYaml,
  textOf,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { defaultsOf, valuesIn } from './values';

/** These would fault a file for what the defaults or another file supply. */
const ABOUT_THE_WHOLE = ['required', 'minProperties', 'oneOf', 'anyOf', 'not'];

/** What a values file may hold: each default with its comment, and what the chart's own schema demands. */
export function valuesSchemaOf(chart: Files): { schema: ValueMap; definitions: ValueMap } {
  const { definitions, $defs, ...written } = mapAt(partial(valuesIn(textOf(chart.get(SCHEMA_FILE)) ?? ''))) ?? {};
  const own = parseYaml(textOf(chart.get(VALUES_FILE)) ?? '').parts.find(({ document }) => document.root)?.document
    .root;
  return {
    schema: described(written, defaultsOf(chart), own),
    definitions: { ...mapAt(definitions), ...mapAt($defs) },
  };
}

/** JSON Schema leaves a map open unless it says otherwise, and Kubernetes' dialect closes it. */
function partial(schema: Value): Value {
  if (!isMap(schema)) return schema;
  const each = (map: Value): Value =>
    Object.fromEntries(Object.entries(mapAt(map) ?? {}).map(([key, child]) => [key, partial(child)]));
  const fields = Object.entries(schema)
    .filter(([key]) => !ABOUT_THE_WHOLE.includes(key))
    .map(([key, value]): [string, Value] => {
      if (['properties', 'definitions', '$defs'].includes(key)) return [key, each(value)];
      if (key === 'allOf') return [key, listAt(value).map(partial)];
      return [
        key,
        key === '$ref'
          ? String(value).replace('#/$defs/', DEFINITIONS)
          : ['items', 'additionalProperties'].includes(key)
            ? partial(value)
            : value,
      ];
    });
  const isClosed = schema.additionalProperties === false && !schema.patternProperties;
  return { ...Object.fromEntries(fields), ...(!isClosed && { 'x-kubernetes-preserve-unknown-fields': true }) };
}

function described(schema: ValueMap, value: Value, entry: Entry | undefined, above: readonly string[] = []): ValueMap {
  const isRoot = entry?.role === 'root';
  const lines = entry ? [...above, ...linesAbove(entry)] : [];
  const comments =
    entry && !isRoot
      ? [
          ...lines
            .join('\n')
            .split(/\n\n|^\n/)
            .slice(-1),
          lineCommentOf(entry),
        ]
      : [];
  const description = comments
    .join('\n')
    .replace(/^#+ *(-- *|@param \S+ *)?/gm, '')
    .trim();
  const known = {
    ...(description && { description }),
    ...(isScalar(value) && value !== null && { default: value }),
    ...schema,
  };
  if (!isMap(value) || schema.$ref) return known;
  const inner = Object.entries(value).map(([key, child], at) => [
    key,
    described(
      mapAt(schema, 'properties', key) ?? { 'x-kubernetes-preserve-unknown-fields': true },
      child,
      childOf(entry?.node, key),
      // The comment above the first key counts as the document's header.
      isRoot && at === 0 ? lines : [],
    ),
  ]);
  return { ...known, properties: { ...mapAt(schema, 'properties'), ...Object.fromEntries(inner) } };
}
