import {
  amountOf,
  formatPath,
  getField,
  identityLabel,
  identityOf,
  listAt,
  mapAt,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { withDefaults } from '../../defaults';
import { type ChangedField, changedFields, hintOf } from '../changed-fields';
import { forUpdates, type Hazard, inWords, typeOf } from '../rule';

/** Gives the changes to one part of a resource that the API server refuses. */
type Fixed = (before: ValueMap, after: ValueMap) => ChangedField[];

function fixed(...fields: string[]): Fixed {
  const paths = fields.map((field) => field.split('.'));
  return (before, after) => paths.flatMap((path) => changedFields(valueAt(before, path), valueAt(after, path), path));
}

function when(holds: (before: ValueMap, after: ValueMap) => unknown, part: Fixed): Fixed {
  return (before, after) => (holds(before, after) ? part(before, after) : []);
}

function except(part: Fixed, isFree: (field: ChangedField, before: ValueMap) => boolean): Fixed {
  return (before, after) => part(before, after).filter((field) => !isFree(field, before));
}

/** The cluster fills these in, and keeps its value while the field is left out. */
function assigned(...fields: string[]): Fixed {
  return except(fixed(...fields), ({ after }) => after === undefined);
}

function matches(pattern: RegExp): (field: ChangedField) => boolean {
  return ({ path }) => pattern.test(path.join('.'));
}

const specOf = (resource: ValueMap, field: string): Value | undefined => valueAt(resource, ['spec', field]);

const SIZE = ['spec', 'resources', 'requests', 'storage'];

const smallerSize = when(
  (before, after) => (amountOf(valueAt(after, SIZE)) ?? Infinity) < (amountOf(valueAt(before, SIZE)) ?? 0),
  fixed(SIZE.join('.')),
);

const SCHEDULING =
  /^spec\.template\.(metadata\.(labels|annotations)|spec\.(nodeSelector|tolerations|schedulingGates|affinity\.nodeAffinity))\b/;

const JOB: Fixed[] = [
  // A Job that was created suspended has not started, and may still be told where to run.
  except(fixed('spec.template'), (field, before) => specOf(before, 'suspend') === true && matches(SCHEDULING)(field)),
  assigned('spec.selector'),
  when(
    (_before, after) =>
      specOf(after, 'completionMode') !== 'Indexed' || specOf(after, 'completions') !== specOf(after, 'parallelism'),
    assigned('spec.completions'),
  ),
  fixed(
    'spec.completionMode',
    'spec.podFailurePolicy',
    'spec.successPolicy',
    'spec.backoffLimitPerIndex',
    'spec.managedBy',
  ),
];

const POD = except(
  fixed('spec'),
  (field) =>
    matches(/^spec\.((initC|c)ontainers\.\d+\.image|activeDeadlineSeconds|schedulingGates)\b/)(field) ||
    (field.path.join('.') === 'spec.tolerations' && listAt(field.after).length > listAt(field.before).length) ||
    field.path.at(-1) === 'tolerationSeconds',
);

const VOLUME = except(
  fixed('spec'),
  (field, before) =>
    matches(
      /^spec\.(capacity|accessModes|claimRef|persistentVolumeReclaimPolicy|storageClassName|mountOptions|volumeAttributesClassName|csi\.controllerExpandSecretRef)\b/,
    )(field) ||
    (field.path[1] === 'nodeAffinity' && !specOf(before, 'nodeAffinity')),
);

const SERVICE: Fixed[] = [
  when((...sides) => sides.every((it) => specOf(it, 'type') !== 'ExternalName'), assigned('spec.clusterIP')),
  when(
    (...sides) => sides.every((it) => specOf(it, 'type') === 'LoadBalancer'),
    (...sides) => [...fixed('spec.loadBalancerClass')(...sides), ...assigned('spec.healthCheckNodePort')(...sides)],
  ),
];

/** A Secret's `stringData` is stored as `data`. */
function withStoredData(resource: ValueMap): ValueMap {
  const encoded = Object.entries(mapAt(resource, 'stringData') ?? {}).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...resource, data: { ...mapAt(resource, 'data'), ...Object.fromEntries(encoded) } };
}

const frozenData = when(
  (before) => before.immutable === true,
  (before, after) => fixed('data', 'binaryData', 'immutable')(withStoredData(before), withStoredData(after)),
);

/** The version in which objects were stored must stay until they have been migrated. */
const storedVersion: Fixed = (before, after) => {
  const stored = stringAt(
    listAt(before, 'spec', 'versions').find((it) => getField(it, 'storage') === true),
    'name',
  );
  const isKept = listAt(after, 'spec', 'versions').some((it) => stringAt(it, 'name') === stored);
  return stored === undefined || isKept ? [] : [{ path: ['spec', 'versions'], before: stored, after: undefined }];
};

const FIXED_FIELDS: ReadonlyMap<string, readonly Fixed[]> = new Map(
  Object.entries({
    'Deployment.apps': [fixed('spec.selector')],
    'ReplicaSet.apps': [fixed('spec.selector')],
    'DaemonSet.apps': [fixed('spec.selector')],
    'StatefulSet.apps': [
      fixed('spec.selector'),
      fixed('spec.serviceName', 'spec.podManagementPolicy'),
      except(fixed('spec.volumeClaimTemplates'), matches(/^spec\.\w+\.\d+\.(apiVersion|kind|status)\b/)),
    ],
    'Job.batch': JOB,
    Pod: [POD],
    'RoleBinding.rbac.authorization.k8s.io': [fixed('roleRef')],
    'ClusterRoleBinding.rbac.authorization.k8s.io': [fixed('roleRef')],
    PersistentVolumeClaim: [
      fixed('spec.storageClassName'),
      fixed('spec.accessModes', 'spec.volumeMode', 'spec.selector', 'spec.dataSource', 'spec.dataSourceRef'),
      when((before) => specOf(before, 'volumeName'), fixed('spec.volumeName')),
      smallerSize,
    ],
    PersistentVolume: [VOLUME],
    Service: SERVICE,
    Secret: [fixed('type'), frozenData],
    ConfigMap: [frozenData],
    ResourceQuota: [fixed('spec.scopes')],
    'StorageClass.storage.k8s.io': [fixed('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode')],
    'VolumeAttributesClass.storage.k8s.io': [fixed('driverName', 'parameters')],
    'CSIDriver.storage.k8s.io': [fixed('spec.attachRequired', 'spec.volumeLifecycleModes')],
    'CustomResourceDefinition.apiextensions.k8s.io': [fixed('spec.scope', 'spec.names.kind'), storedVersion],
    'PriorityClass.scheduling.k8s.io': [fixed('value', 'preemptionPolicy')],
    'IngressClass.networking.k8s.io': [fixed('spec.controller')],
    'RuntimeClass.node.k8s.io': [fixed('handler')],
    'EndpointSlice.discovery.k8s.io': [fixed('addressType')],
  }),
);

/** Their values say much, and are never secret. */
const QUOTED =
  /^(spec\.selector\.matchLabels\.|roleRef\.|type$|reclaimPolicy$|value$)|^spec\b.*\.(storage|storageClassName|serviceName|clusterIP|scope|image)$/;

export const immutableFields = forUpdates((before, after) => {
  const parts = FIXED_FIELDS.get(typeOf(after));
  // Without a name, it is created anew each time.
  if (!parts || identityOf(after).name === '') return [];
  // To write out a default changes nothing.
  const [was, now] = [withDefaults(before), withDefaults(after)];
  return parts.flatMap((part) => hazardOf(after, part(was, now), part));
});

function hazardOf(resource: ValueMap, fields: readonly ChangedField[], part: Fixed): Hazard[] {
  const [first] = fields;
  if (!first) return [];
  const label = identityLabel(identityOf(resource));
  const what = inWords(fields.map(describe));
  const message =
    part === smallerSize
      ? `${label} shrinks from ${first.before} to ${first.after}. A claim can only grow.`
      : part === storedVersion
        ? `${label} drops ${first.before}, the version in which its objects are stored.`
        : `${label} changes ${what}, which ${fields.length > 1 ? 'are' : 'is'} immutable.`;
  // An id is shown to everyone, and must not let them test guesses at a secret.
  const content = fields.map(({ path, before = null, after = null }) =>
    resource.kind === 'Secret' && path[0] === 'data' ? [...path] : [...path, before, after],
  );
  return [{ code: 'immutable-field', resource, path: first.path, message, content, hint: hintOf(first) }];
}

function describe({ path, before, after }: ChangedField): string {
  const isQuoted = QUOTED.test(path.join('.')) && typeof before !== 'object' && typeof after !== 'object';
  const word = (value: Value | undefined): string => (value === undefined ? 'none' : String(value) || '""');
  return formatPath(path) + (isQuoted ? ` (${word(before)} → ${word(after)})` : '');
}
