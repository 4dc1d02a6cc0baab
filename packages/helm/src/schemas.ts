import { unescape as percentDecode } from 'node:querystring';
import { baseNameOf, bytesOf, type Files, isMap, listAt, mapAt, type Value, withTexts } from '@veranda/krm';
import { SCHEMA_FILE } from './chart';

const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
const BUILT_IN = /^https?:\/\/json-schema\.org\/(schema|draft-0[467]\/schema|draft\/20(19-09|20-12)\/schema)#?$/;
/** The name of a definition that accepts every value. */
const ANYTHING = 'veranda-anything';

/**
 * Helm would fetch whatever a schema refers to, from any host or from this machine's disk. Each such reference accepts
 * every value instead, and the rest of the schema holds.
 */
export function withoutOutsideSchemas(files: Files): Files {
  const schemas = [...files].filter(([path]) => baseNameOf(path) === SCHEMA_FILE);
  return withTexts(
    files,
    schemas.flatMap(([path, file]): [string, string][] => {
      const text = contained(new TextDecoder().decode(bytesOf(file)));
      return text === undefined ? [] : [[path, text]];
    }),
  );
}

/** Undefined if it reaches for nothing. */
function contained(text: string): string | undefined {
  let root: Value;
  try {
    root = JSON.parse(text);
  } catch {
    // Helm says what is wrong with it. Should it understand more, it finds no reference.
    return text.replace(/\$|\\u/g, '_');
  }
  const nodes = nodesIn(root);
  const maps = nodes.map(({ node }) => node).filter(isMap);
  const isOutside = (value: Value | undefined): boolean => typeof value === 'string' && !value.startsWith('#');
  const outward = maps.filter((map) => REFERENCES.some((key) => isOutside(map[key])));
  const foreign = maps.filter(({ $schema }) => typeof $schema === 'string' && !BUILT_IN.test($schema));
  if (outward.length + foreign.length === 0) return undefined;

  const unknown = dependingOn(outward, nodes, root);
  const isUnknown = (value: Value | undefined): boolean => value !== undefined && unknown.has(value);
  for (const map of foreign) delete map.$schema;
  for (const map of maps.filter(isUnknown)) {
    for (const key of REFERENCES) if (isOutside(map[key])) map[key] = `#/$defs/${ANYTHING}`;
    // In these, a part that accepts more would make the whole refuse more.
    if (isUnknown(map.not)) delete map.not;
    if (isUnknown(map.if)) delete map.if;
    if (isUnknown(map.contains)) delete map.maxContains;
    if (Array.isArray(map.oneOf) && isUnknown(map.oneOf)) {
      map.allOf = [...listAt(map.allOf), { anyOf: map.oneOf }];
      delete map.oneOf;
    }
    delete map.unevaluatedProperties;
    delete map.unevaluatedItems;
  }
  // A pointer counts from the nearest schema that has an id.
  for (const map of maps.filter(isUnknown))
    if (map === root || typeof (map.$id ?? map.id) === 'string') map.$defs = { ...mapAt(map.$defs), [ANYTHING]: {} };
  return JSON.stringify(root);
}

interface Node {
  readonly node: Value;
  readonly parent?: Value;
}

function nodesIn(root: Value): Node[] {
  const nodes: Node[] = [{ node: root }];
  for (const { node: parent } of nodes)
    for (const node of Object.values(parent ?? {})) if (node && typeof node === 'object') nodes.push({ node, parent });
  return nodes;
}

/** Some parts of a schema, and all that hold one of them or point at one. */
function dependingOn(parts: readonly Value[], nodes: readonly Node[], root: Value): Set<Value> {
  const users = new Map<Value | undefined, Value[]>(nodes.map(({ node, parent }) => [node, parent ? [parent] : []]));
  for (const { node } of nodes)
    if (isMap(node) && typeof node.$ref === 'string' && /^#(\/|$)/.test(node.$ref))
      users.get(pointedAt(root, node.$ref))?.push(node);
  const found = new Set(parts);
  for (const part of found) for (const user of users.get(part) ?? []) found.add(user);
  return found;
}

function pointedAt(root: Value, pointer: string): Value | undefined {
  return percentDecode(pointer)
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<Value | undefined>((value, key) => (Array.isArray(value) ? value[Number(key)] : mapAt(value)?.[key]), root);
}
