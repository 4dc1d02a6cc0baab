import {
  childSchema,
  cloneValue,
  ensureMap,
  isClusterScoped,
  isMap,
  remembered,
  type Schema,
  schemaFinder,
  setField,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { DEFAULT_RULES, FIXED_DEFAULTS, KEPT_WHEN_EMPTY, OMITTED_WHEN_ZERO } from './default-rules';
import { formatQuantity, parseQuantity } from './quantity';

const builtInSchemaOf = schemaFinder([]);

/**
 * A copy of a resource as the API server reads it: with its defaults, and without the empty fields that it drops.
 * A custom resource gets the defaults of `customSchema`, and a namespace only if it has one.
 */
export function withDefaults(resource: ValueMap, customSchema?: Schema): ValueMap {
  const schema = builtInSchemaOf(resource);
  const copy = (schema?.definition ? builtIn(resource, schema) : custom(resource, customSchema)) as ValueMap;
  const metadata = ensureMap(copy, 'metadata');
  for (const [key, value] of Object.entries(metadata)) if (value === null || isEmpty(value)) delete metadata[key];
  const isGlobal = isClusterScoped(stringAt(copy, 'apiVersion') ?? '', stringAt(copy, 'kind') ?? '');
  if (isGlobal) delete metadata.namespace;
  else if (isGlobal === false) metadata.namespace ??= 'default';
  return copy;
}

function builtIn(value: Value, schema: Schema | undefined): Value {
  if (schema?.definition === 'Quantity') return canonical(value);
  if (Array.isArray(value)) return value.map((item) => builtIn(item, schema?.items));
  if (!isMap(value) || !schema || schema.definition === 'JSONSchemaProps') return cloneValue(value);
  const copy: ValueMap = {};
  for (const key of Object.keys(value)) {
    const [given, child] = [value[key] as Value, childSchema(schema, key)];
    if (!schema.properties) setField(copy, key, builtIn(given ?? (child?.type === 'string' ? '' : null), child));
    else if (!isDropped(given, key, schema, child)) setField(copy, key, builtIn(given, child));
  }
  for (const [key, fallback] of defaultsOf(schema)) copy[key] ??= builtIn(fallback, childSchema(schema, key));
  DEFAULT_RULES.get(schema.definition ?? '')?.(copy);
  return copy;
}

function isDropped(value: Value, key: string, parent: Schema, schema: Schema | undefined): boolean {
  if (value === null) return true;
  if (value === false || value === 0) return OMITTED_WHEN_ZERO.has(key) && parent.definition !== 'CSIVolumeSource';
  // An empty struct says something, as in `emptyDir: {}`.
  if (isMap(value) && !schema?.additionalProperties) return false;
  return isEmpty(value) && !KEPT_WHEN_EMPTY.has(key) && !parent.required?.includes(key);
}

function isEmpty(value: Value): boolean {
  return value === '' || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
}

function canonical(value: Value): Value {
  const quantity = typeof value === 'object' ? undefined : parseQuantity(String(value).trim());
  return quantity ? formatQuantity(quantity) : cloneValue(value ?? '0');
}

function custom(value: Value, schema: Schema | undefined): Value {
  if (Array.isArray(value)) return value.map((item) => custom(item, schema?.items));
  if (!isMap(value) || !schema) return cloneValue(value);
  const copy: ValueMap = {};
  for (const [key, given] of Object.entries(value)) {
    const child = childSchema(schema, key);
    if (given !== null || !child) setField(copy, key, custom(given, child));
  }
  for (const [key, fallback] of defaultsOf(schema))
    if (!Object.hasOwn(copy, key)) setField(copy, key, custom(fallback, childSchema(schema, key)));
  return copy;
}

const defaultsOf = remembered(({ definition = '', properties = {} }: Schema): [string, Value][] => [
  ...Object.entries(FIXED_DEFAULTS.get(definition) ?? {}).filter(([key]) => key in properties),
  ...Object.entries(properties).flatMap(([key, it]): [string, Value][] =>
    it.default === undefined ? [] : [[key, it.default]],
  ),
]);
