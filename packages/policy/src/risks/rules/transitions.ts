import {
  type CelValue,
  CompileError,
  compile,
  double,
  Failure,
  LimitExceeded,
  Meter,
  Optional,
  type Program,
  parse,
} from '@veranda/cel';
import {
  type FieldPath,
  fingerprint,
  formatPath,
  getField,
  identityLabel,
  identityOf,
  isMap,
  listAt,
  mapAt,
  once,
  readSchema,
  remembered,
  sameValue,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { library } from '../../admission/expressions';
import { withDefaults } from '../../defaults';
import { changedFields, hintOf } from '../changed-fields';
import { type Hazard, type Rule, typeOf } from '../rule';

// A CRD says what is immutable with rules that compare `self` with `oldSelf`.

/** The API server's budget for all the rules of one resource. */
const MOST_COST = 10_000_000;
const MOST_WORK = 5_000_000;

interface Broken {
  readonly path: FieldPath;
  readonly rule: Value;
  readonly before: Value | undefined;
  readonly after: Value;
}

export const transitionRules: Rule = ({ after: all, pairs, schemas }) => {
  // A CRD in the output is applied first, so it counts for more than the cluster's.
  const known = new Map([...schemas, ...all.flatMap(schemasIn)]);
  return pairs.flatMap(({ before, after }): Hazard[] => {
    const schema = known.get(`${after?.apiVersion} ${after?.kind}`);
    if (!before || !after || !schema || before.apiVersion !== after.apiVersion || !hasTransitions(schema)) return [];
    const defaults = readSchema(schema);
    const [was, now] = [withDefaults(before, defaults), withDefaults(after, defaults)];
    return brokenRules(schema, was, now, [], new Meter(MOST_COST, MOST_WORK)).map((broken) => {
      const fields = changedFields(broken.before, broken.after, broken.path);
      const [first = broken] = fields;
      // A `messageExpression` might quote a secret.
      const reason = stringAt(broken.rule, 'message') ?? stringAt(broken.rule, 'rule') ?? '';
      const field = formatPath(fields.length === 1 ? first.path : broken.path) || 'itself';
      return {
        code: 'immutable-field',
        resource: after,
        path: first.path,
        message: `${identityLabel(identityOf(after))} changes ${field} in a way that its CRD forbids: ${reason.replace(/\s+/g, ' ').replace(/\.? ?$/, '.')}`,
        content: [reason, ...fields.map(({ path, before = null, after = null }) => [...path, before, after])],
        hint: hintOf(first),
      };
    });
  });
};

function schemasIn(definition: ValueMap): [string, ValueMap][] {
  if (typeOf(definition) !== 'CustomResourceDefinition.apiextensions.k8s.io') return [];
  const [group, kind] = [stringAt(definition, 'spec', 'group'), stringAt(definition, 'spec', 'names', 'kind')];
  return listAt(definition, 'spec', 'versions').map((version) => [
    `${group}/${stringAt(version, 'name')} ${kind}`,
    mapAt(version, 'schema', 'openAPIV3Schema') ?? {},
  ]);
}

const hasTransitions = remembered((schema: ValueMap): boolean => fingerprint(schema).includes('oldSelf'));

function brokenRules(
  schema: Value | undefined,
  before: Value | undefined,
  after: Value | undefined,
  path: FieldPath,
  meter: Meter,
): Broken[] {
  if (!isMap(schema) || after === undefined || after === null || sameValue(before, after)) return [];
  const own = listAt(schema, 'x-kubernetes-validations').flatMap((rule): Broken[] => {
    const [source = '', isOptional] = [stringAt(rule, 'rule'), getField(rule, 'optionalOldSelf') === true];
    if (!/\boldSelf\b/.test(source) || (before === undefined && !isOptional)) return [];
    if (meter.work > MOST_WORK || meter.cost > MOST_COST) return [];
    const old = before === undefined ? undefined : asCel(before, schema, meter);
    const oldSelf = isOptional ? new Optional(old) : (old ?? null);
    // A rule that cannot be worked out here gives no verdict.
    return programOf(source)?.({ self: asCel(after, schema, meter), oldSelf }, meter) === false
      ? [{ path, rule, before, after }]
      : [];
  });
  if (isMap(after))
    return [
      ...own,
      ...Object.entries(after).flatMap(([key, it]) =>
        brokenRules(schemaOfKey(schema, key), getField(before, key), it, [...path, key], meter),
      ),
    ];
  // Only the entries of a list with keys have a former self.
  const keys = listAt(schema, 'x-kubernetes-list-map-keys').map(String);
  if (keys.length === 0) return own;
  const keyOf = (item: Value): string => fingerprint(keys.map((key) => getField(item, key) ?? null));
  const earlier = new Map(listAt(before).map((item) => [keyOf(item), item]));
  return [
    ...own,
    ...listAt(after).flatMap((it, at) => brokenRules(schema.items, earlier.get(keyOf(it)), it, [...path, at], meter)),
  ];
}

function schemaOfKey(schema: Value | undefined, key: string): ValueMap | undefined {
  return mapAt(schema, 'properties', key) ?? mapAt(schema, 'additionalProperties');
}

function programOf(source: string): Program | undefined {
  try {
    return compile(parse(source), library());
  } catch (error) {
    if (error instanceof CompileError) return undefined;
    throw error;
  }
}

const CONVERSIONS: ReadonlyMap<unknown, () => Program> = new Map([
  ['duration', once(() => compile(parse('duration(self)'), library()))],
  ['date-time', once(() => compile(parse('timestamp(self)'), library()))],
]);
const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = {
  __: '__underscores__',
  '.': '__dot__',
  '-': '__dash__',
  '/': '__slash__',
};

/** A value as a rule sees it: typed by its schema, with fields under their escaped names too. */
function asCel(value: Value, schema: Value | undefined, meter: Meter): CelValue {
  meter.work++;
  if (Array.isArray(value)) {
    // The order of a set, or of a list with keys, is no difference.
    const isOrdered = (stringAt(schema, 'x-kubernetes-list-type') ?? 'atomic') === 'atomic';
    const items = isOrdered
      ? value
      : value
          .map((it) => [fingerprint(it), it] as const)
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .map(([, it]) => it);
    return items.map((item) => asCel(item, getField(schema, 'items'), meter));
  }
  if (isMap(value)) {
    const entries = Object.entries(value).flatMap(([key, it]) => {
      const escaped = RESERVED.test(key) ? `__${key}__` : key.replace(/__|[./-]/g, (part) => ESCAPES[part] ?? part);
      const field = asCel(it, schemaOfKey(schema, key), meter);
      return (mapAt(schema, 'properties', key) ? [key, escaped] : [key]).map((name) => [name, field]);
    });
    return Object.fromEntries(entries);
  }
  if (typeof value === 'number' && getField(schema, 'type') === 'number') return double(value);
  const convert = CONVERSIONS.get(getField(schema, 'format'))?.();
  const typed = convert?.({ self: value }, meter) ?? value;
  return typed instanceof Failure || typed instanceof LimitExceeded ? value : typed;
}
