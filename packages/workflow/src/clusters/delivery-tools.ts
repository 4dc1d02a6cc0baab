import { identityOf, joinPaths, listAt, stringAt, type Value, type ValueMap, valueAt } from '@veranda/krm';

/** An object that makes a cluster follow a folder in git, and how that is going. */
export interface Delivery {
  readonly tool: 'Flux' | 'Argo CD' | 'Config Sync';
  /** `Kind namespace/name` */
  readonly object: string;
  readonly url: string;
  /** The branch or tag that it follows, if it names one. */
  readonly ref: string | undefined;
  /** From the git root, without outer slashes. */
  readonly path: string;
  readonly sync: 'synced' | 'out-of-sync' | 'unknown';
  readonly health: 'healthy' | 'progressing' | 'degraded' | 'suspended' | 'unknown';
  /** The commit that it last applied, or else compared. */
  readonly commit: string;
  readonly message: string;
  /** Whether it deletes, without being asked, what git no longer has. */
  readonly prunes: boolean;
  /** The objects that it says it has applied, each with no more than its kind and name. */
  readonly inventory: readonly ValueMap[];
}

export interface Tool {
  /** The collections that it is read from, as `plural.group`. */
  readonly needs: readonly string[];
  deliveries(lists: readonly (readonly Value[])[]): Delivery[];
}

const ARGO_SYNC = new Map<unknown, Delivery['sync']>([
  ['Synced', 'synced'],
  ['OutOfSync', 'out-of-sync'],
]);
const ARGO_HEALTH = new Map<unknown, Delivery['health']>([
  ['Healthy', 'healthy'],
  ['Progressing', 'progressing'],
  ['Degraded', 'degraded'],
  ['Missing', 'degraded'],
  ['Suspended', 'suspended'],
]);
const FLUX_HEALTH = new Map<unknown, Delivery['health']>([
  ['True', 'healthy'],
  ['False', 'degraded'],
  ['Unknown', 'progressing'],
]);

export const TOOLS: readonly Tool[] = [
  {
    needs: ['kustomizations.kustomize.toolkit.fluxcd.io', 'gitrepositories.source.toolkit.fluxcd.io'],
    deliveries([kustomizations = [], sources = []]): Delivery[] {
      const byName = new Map(sources.map((source) => [nameOf('GitRepository', source), source]));
      return kustomizations.flatMap((kustomization) => fluxDelivery(kustomization, byName));
    },
  },
  { needs: ['applications.argoproj.io'], deliveries: (lists) => lists.flat().flatMap(argoDeliveries) },
  { needs: ['rootsyncs.configsync.gke.io'], deliveries: (lists) => lists.flat().map(configSyncDelivery) },
  { needs: ['reposyncs.configsync.gke.io'], deliveries: (lists) => lists.flat().map(configSyncDelivery) },
];

function fluxDelivery(object: Value, sources: ReadonlyMap<string, Value>): Delivery[] {
  const reference = (field: string): string | undefined => stringAt(object, 'spec', 'sourceRef', field);
  const namespace = reference('namespace') ?? identityOf(object).namespace;
  const source = sources.get(`${reference('kind')} ${namespace}/${reference('name')}`);
  if (!source) return [];
  const applied = stringAt(object, 'status', 'lastAppliedRevision') ?? '';
  // A source that cannot be fetched leaves the Kustomization ready, on old content.
  const isSourceFailing = stringAt(conditionOf(source, 'Ready'), 'status') === 'False';
  const ready = conditionOf(isSourceFailing ? source : object, 'Ready');
  const isSuspended = [object, source].some((it) => valueAt(it, ['spec', 'suspend']) === true);
  const ref = (field: string): string | undefined => stringAt(source, 'spec', 'ref', field);
  return [
    {
      tool: 'Flux',
      object: nameOf('Kustomization', object),
      url: stringAt(source, 'spec', 'url') ?? '',
      ref: ref('tag') ?? ref('branch'),
      path: joinPaths(stringAt(object, 'spec', 'path') ?? ''),
      sync: isSourceFailing ? 'unknown' : syncOf(applied, stringAt(source, 'status', 'artifact', 'revision')),
      health: isSuspended ? 'suspended' : (FLUX_HEALTH.get(stringAt(ready, 'status')) ?? 'unknown'),
      // `main@sha1:…`, or `main/…` before Flux 2.0.
      commit: applied.replace(/^.*[:/]/, ''),
      message: stringAt(ready, 'message') ?? '',
      prunes: valueAt(object, ['spec', 'prune']) === true,
      inventory: listAt(object, 'status', 'inventory', 'entries').map(fluxEntry),
    },
  ];
}

/** The id is `namespace_name_group_kind`, with two underscores for each colon in the name of a role or a binding. */
function fluxEntry(entry: Value): ValueMap {
  const [, namespace, name = '', group, kind] =
    /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(stringAt(entry, 'id') ?? '') ?? [];
  return stubOf({ namespace, name: name.replaceAll('__', ':'), group, kind, version: stringAt(entry, 'v') });
}

function argoEntry(entry: Value): ValueMap {
  const [group, version, kind, namespace, name] = ['group', 'version', 'kind', 'namespace', 'name'].map((field) =>
    stringAt(entry, field),
  );
  return stubOf({ group, version, kind, namespace, name });
}

function stubOf({
  group,
  version = '',
  kind = '',
  namespace = '',
  name = '',
}: Record<string, string | undefined>): ValueMap {
  return { apiVersion: group ? `${group}/${version}` : version, kind, metadata: { namespace, name } };
}

function argoDeliveries(object: Value): Delivery[] {
  const several = listAt(object, 'spec', 'sources');
  return (several.length > 0 ? several : [valueAt(object, ['spec', 'source'])]).flatMap((source, index) => {
    const path = stringAt(source, 'path');
    // A Helm chart, or a source that only lends values to one.
    if (path === undefined) return [];
    const status = (...field: (string | number)[]): string | undefined => stringAt(object, 'status', ...field);
    const ref = stringAt(source, 'targetRevision');
    return {
      tool: 'Argo CD',
      object: nameOf('Application', object),
      url: stringAt(source, 'repoURL') ?? '',
      ref: ref === 'HEAD' || ref === '' ? undefined : ref,
      path: joinPaths(path),
      sync: ARGO_SYNC.get(status('sync', 'status')) ?? 'unknown',
      health: ARGO_HEALTH.get(status('health', 'status')) ?? 'unknown',
      commit: status('sync', 'revisions', index) ?? status('sync', 'revision') ?? '',
      message: status('conditions', 0, 'message') ?? status('operationState', 'message') ?? '',
      prunes:
        valueAt(object, ['spec', 'syncPolicy', 'automated', 'prune']) === true &&
        valueAt(object, ['spec', 'syncPolicy', 'automated', 'enabled']) !== false,
      // It does not say which of several sources an object came from.
      inventory: several.length > 1 ? [] : listAt(object, 'status', 'resources').map(argoEntry),
    };
  });
}

/** These objects tell of errors, but not of the health of what they applied. */
function configSyncDelivery(object: Value): Delivery {
  const git = (field: string): string | undefined => stringAt(object, 'spec', 'git', field) || undefined;
  const isTrue = (type: string): boolean => stringAt(conditionOf(object, type), 'status') === 'True';
  const error = [
    isTrue('Stalled') ? stringAt(conditionOf(object, 'Stalled'), 'message') : undefined,
    ...['source', 'rendering', 'sync'].map((stage) => stringAt(object, 'status', stage, 'errors', 0, 'errorMessage')),
  ].find(Boolean);
  const commit = stringAt(object, 'status', 'lastSyncedCommit') ?? '';
  return {
    tool: 'Config Sync',
    object: nameOf(identityOf(object).kind, object),
    url: git('repo') ?? '',
    ref: git('revision') === 'HEAD' ? git('branch') : (git('revision') ?? git('branch')),
    path: joinPaths(git('dir') ?? ''),
    sync: syncOf(commit, stringAt(object, 'status', 'source', 'commit')),
    health: error ? 'degraded' : isTrue('Syncing') ? 'progressing' : 'unknown',
    commit,
    message: error ?? '',
    prunes: true,
    inventory: [],
  };
}

function syncOf(applied: string, fetched: string | undefined): Delivery['sync'] {
  return !fetched ? 'unknown' : applied === fetched ? 'synced' : 'out-of-sync';
}

function conditionOf(object: Value, type: string): Value | undefined {
  return listAt(object, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type);
}

function nameOf(kind: string, object: Value): string {
  const { namespace, name } = identityOf(object);
  return `${kind} ${namespace}/${name}`;
}
