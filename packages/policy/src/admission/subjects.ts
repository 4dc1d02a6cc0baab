import { type CelValue, isList, isPlainMap, type PlainMap, Unknown } from '@veranda/cel';
import { ensureMap, type FieldPath, identityOf, listAt, mapAt, once, stringAt, type ValueMap } from '@veranda/krm';
import { pathsFor, TEMPLATES } from '@veranda/render';
import { VARYING_MARK } from '@veranda/targets';
import { withDefaults } from '../defaults';
import type { Kind } from './kinds';

/** A resource, or the pod that it makes, as admission sees it. The work is done only once a policy matches. */
export interface Subject {
  readonly kind: Kind;
  readonly name: string | Unknown;
  /** Empty if it has none. */
  readonly namespace: string | Unknown;
  /** With its defaults. */
  data(): ValueMap;
  /** The same, with all that cannot be known marked so. */
  value(): PlainMap;
}

const SET_BY_CLUSTER = new Unknown('it reads a field that the cluster fills in');
const MAY_BE_SET = new Unknown(SET_BY_CLUSTER.message, true);

export function subjectOf(resource: ValueMap, kind: Kind, isPartial: boolean): Subject {
  const { name, namespace } = identityOf(resource);
  const isGlobal = kind.isClusterScoped ?? (namespace === '' && kind.kind.startsWith('Cluster'));
  const data = once(() => {
    const copy = withDefaults(resource, kind.customSchema);
    if (isGlobal) delete ensureMap(copy, 'metadata').namespace;
    else ensureMap(copy, 'metadata').namespace ??= 'default';
    return copy;
  });
  return {
    kind,
    name: name === '' ? SET_BY_CLUSTER : (unknownIn(name, isPartial) ?? name),
    namespace: isGlobal ? '' : (unknownIn(namespace, isPartial) ?? (namespace || 'default')),
    data,
    value: once(() => admitted(masked(data(), isPartial) as PlainMap, data(), kind)),
  };
}

/** Where a workload's pod template is. */
export function templatePathOf(resource: ValueMap): FieldPath | undefined {
  return pathsFor(TEMPLATES, resource).at(-1)?.split('/');
}

export function podOf(workload: ValueMap, path: FieldPath): ValueMap | undefined {
  const spec = mapAt(workload, ...path, 'spec');
  const { name, namespace } = identityOf(workload);
  const { labels = null, annotations = null } = mapAt(workload, ...path, 'metadata') ?? {};
  return (
    spec && {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { generateName: `${name}-`, namespace, labels, annotations },
      spec,
    }
  );
}

function unknownIn(text: string, isPartial: boolean): Unknown | undefined {
  if (text.includes(VARYING_MARK)) return new Unknown('it reads a value that differs at each render');
  return isPartial && text.includes('${')
    ? new Unknown('it reads a value whose variable is filled in by the cluster')
    : undefined;
}

/** Copies only what holds something unknown. */
function masked(value: CelValue, isPartial: boolean): CelValue {
  if (typeof value === 'string') return unknownIn(value, isPartial) ?? value;
  if (isList(value)) {
    const items = value.map((item) => masked(item, isPartial));
    return items.every((item, at) => item === value[at]) ? value : items;
  }
  if (!isPlainMap(value)) return value;
  let copy = value;
  for (const key of Object.keys(value)) {
    const child = masked(value[key] ?? null, isPartial);
    if (child !== value[key]) copy = Object.defineProperty(copy === value ? { ...value } : copy, key, { value: child });
  }
  return copy;
}

/** Adds what a server sets between reading a request and validating it. */
function admitted(value: PlainMap, data: ValueMap, { group, kind }: Kind): PlainMap {
  const metadata = {
    name: SET_BY_CLUSTER,
    ...(mapAt(data, 'metadata')?.name === undefined && { ownerReferences: MAY_BE_SET }),
    ...(value.metadata as PlainMap),
    uid: SET_BY_CLUSTER,
    creationTimestamp: SET_BY_CLUSTER,
    generation: MAY_BE_SET,
    managedFields: MAY_BE_SET,
    resourceVersion: MAY_BE_SET,
  };
  const given = value.spec ?? null;
  const spec: PlainMap = isPlainMap(given)
    ? { spec: group === '' ? coreSpec(given, data, kind) : given, status: MAY_BE_SET }
    : {};
  return { ...value, metadata, ...spec };
}

function coreSpec(spec: PlainMap, data: ValueMap, kind: string): PlainMap {
  if (kind === 'Service' && spec.type !== 'ExternalName')
    return {
      clusterIP: SET_BY_CLUSTER,
      clusterIPs: SET_BY_CLUSTER,
      ipFamilies: SET_BY_CLUSTER,
      ipFamilyPolicy: SET_BY_CLUSTER,
      ...spec,
    };
  if (kind === 'PersistentVolumeClaim') return { storageClassName: MAY_BE_SET, ...spec };
  if (kind !== 'Pod') return spec;
  const given = listAt(data, 'spec', 'tolerations').map((toleration) => stringAt(toleration, 'key'));
  const added = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']
    .filter((key) => !given.includes(key))
    .map((key) => ({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }));
  const own = spec.tolerations ?? [];
  return {
    serviceAccountName: 'default',
    priority: SET_BY_CLUSTER,
    preemptionPolicy: SET_BY_CLUSTER,
    ...spec,
    tolerations: isList(own) ? [...own, ...added] : own,
  };
}
