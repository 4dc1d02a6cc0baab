import {
  childSchema,
  getField,
  isMap,
  mapAt,
  type Schema,
  sameValue,
  schemaFinder,
  setField,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';

export interface Patch {
  readonly contentType: string;
  readonly body: ValueMap;
}

/**
 * What `kubectl apply` and Argo CD send: the resource, and a deletion for whatever the last applied one had beyond it.
 * Built-in kinds merge their lists by key. For any other kind a list is replaced whole.
 */
export function clientSidePatch(lastApplied: ValueMap, resource: ValueMap, live: ValueMap): Patch {
  const schema = schemaFinder([])(resource);
  const body = patchOfMap(withoutPlace(lastApplied), withoutPlace(resource), live, schema);
  if (!schema) return { contentType: 'application/merge-patch+json', body };
  // The server filled in `rollingUpdate`, and refuses it beside this type.
  const strategy = resource.kind === 'Deployment' ? mapAt(body, 'spec', 'strategy') : undefined;
  if (strategy && stringAt(strategy, 'type') === 'Recreate') strategy.rollingUpdate ??= null;
  return { contentType: 'application/strategic-merge-patch+json', body };
}

/** kubectl records the namespace even where the manifest names none. It always sends annotations, so never deletes them all. */
function withoutPlace(resource: ValueMap): ValueMap {
  const { namespace: _namespace, ...metadata } = mapAt(resource, 'metadata') ?? {};
  return { ...resource, metadata: { ...metadata, annotations: metadata.annotations ?? {} } };
}

function patchOfMap(last: Value | undefined, next: ValueMap, live: Value | undefined, schema?: Schema): ValueMap {
  const patch: ValueMap = {};
  for (const key of Object.keys(isMap(last) ? last : {})) if (!Object.hasOwn(next, key)) setField(patch, key, null);
  for (const [key, value] of Object.entries(next)) {
    const [old, current, child] = [getField(last, key), getField(live, key), childSchema(schema, key)];
    // Sending a list again would merge the entries that share a key, such as one port for TCP and for UDP.
    if (sameValue(old, value) && isWithin(value, current)) continue;
    const mergeKey = child?.['x-kubernetes-patch-merge-key'];
    if (isMap(value)) setField(patch, key, patchOfMap(old, value, current, child));
    else if (Array.isArray(value) && mergeKey) setField(patch, key, patchOfList(old, value, current, child, mergeKey));
    else setField(patch, key, value);
    if (schema && key === 'finalizers' && Array.isArray(old) && Array.isArray(value))
      patch['$deleteFromPrimitiveList/finalizers'] = old.filter((name) => !value.includes(name));
  }
  return patch;
}

function patchOfList(
  last: Value | undefined,
  next: readonly Value[],
  live: Value | undefined,
  schema: Schema | undefined,
  mergeKey: string,
): Value[] {
  const keyOf = (entry: Value): ValueMap => ({ [mergeKey]: getField(entry, mergeKey) ?? null });
  const twinIn = (list: Value | readonly Value[] | undefined, entry: Value): Value | undefined =>
    Array.isArray(list) ? list.find((other) => sameValue(keyOf(other), keyOf(entry))) : undefined;
  const dropped = (Array.isArray(last) ? last : []).filter((entry) => twinIn(next, entry) === undefined);
  return [
    ...next.map((entry) =>
      isMap(entry)
        ? { ...patchOfMap(twinIn(last, entry), entry, twinIn(live, entry), schema?.items), ...keyOf(entry) }
        : entry,
    ),
    ...dropped.map((entry) => ({ ...keyOf(entry), $patch: 'delete' })),
  ];
}

/** Whether the live value has all of this one, with or without defaults. */
function isWithin(value: Value, live: Value | undefined): boolean {
  if (isMap(value)) return isMap(live) && Object.entries(value).every(([key, it]) => isWithin(it, getField(live, key)));
  if (!Array.isArray(value)) return sameValue(value, live);
  return Array.isArray(live) && live.length === value.length && value.every((it, at) => isWithin(it, live[at]));
}
