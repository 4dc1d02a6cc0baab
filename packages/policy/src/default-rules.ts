// What Kubernetes fills in and its schemas do not say, by the name of the definition.

import { ensureMap, isMap, listAt, mapAt, setField, stringAt, type ValueMap } from '@veranda/krm';

/** Of the flags and numbers, Go cannot tell these from absent ones when they are false or zero. */
export const OMITTED_WHEN_ZERO: ReadonlySet<string> = new Set(
  `hostNetwork hostPID hostIPC stdin stdinOnce tty readOnly paused publishNotReadyAddresses globalDefault
  minReadySeconds hostPort nodePort targetPort healthCheckNodePort initialDelaySeconds timeoutSeconds periodSeconds
  successThreshold failureThreshold`.split(/\s+/),
);

export const KEPT_WHEN_EMPTY: ReadonlySet<string> = new Set([
  'storageClassName',
  'runtimeClassName',
  'ingressClassName',
]);

const FILE_MODE = { defaultMode: 0o644 };
const CONTAINER = { resources: {}, terminationMessagePath: '/dev/termination-log', terminationMessagePolicy: 'File' };
const RBAC = 'rbac.authorization.k8s.io';

export const FIXED_DEFAULTS: ReadonlyMap<string, ValueMap> = new Map(
  Object.entries<ValueMap>({
    ConfigMapVolumeSource: FILE_MODE,
    Container: CONTAINER,
    CronJobSpec: {
      concurrencyPolicy: 'Allow',
      suspend: false,
      successfulJobsHistoryLimit: 3,
      failedJobsHistoryLimit: 1,
    },
    CSIDriverSpec: { attachRequired: true, volumeLifecycleModes: ['Persistent'] },
    DaemonSetSpec: { revisionHistoryLimit: 10, updateStrategy: {} },
    DaemonSetUpdateStrategy: { type: 'RollingUpdate' },
    DeploymentSpec: { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {} },
    DeploymentStrategy: { type: 'RollingUpdate' },
    DownwardAPIVolumeSource: FILE_MODE,
    EndpointPort: { protocol: 'TCP' },
    EphemeralContainer: CONTAINER,
    HorizontalPodAutoscalerSpec: { minReplicas: 1 },
    HostPathVolumeSource: { type: '' },
    HTTPGetAction: { path: '/', scheme: 'HTTP' },
    JobTemplateSpec: { metadata: {} },
    Namespace: { metadata: {}, spec: {} },
    NetworkPolicy: { spec: {} },
    NetworkPolicyPort: { protocol: 'TCP' },
    NetworkPolicySpec: { podSelector: {} },
    ObjectFieldSelector: { apiVersion: 'v1' },
    PersistentVolumeClaimSpec: { volumeMode: 'Filesystem', resources: {} },
    PersistentVolumeSpec: { volumeMode: 'Filesystem', persistentVolumeReclaimPolicy: 'Retain' },
    PodSpec: {
      dnsPolicy: 'ClusterFirst',
      restartPolicy: 'Always',
      schedulerName: 'default-scheduler',
      securityContext: {},
      terminationGracePeriodSeconds: 30,
    },
    PodTemplateSpec: { metadata: {} },
    PriorityClass: { preemptionPolicy: 'PreemptLowerPriority' },
    Probe: { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
    ProjectedVolumeSource: FILE_MODE,
    ReplicaSetSpec: { replicas: 1 },
    ResourceFieldSelector: { divisor: '0' },
    RoleRef: { apiGroup: RBAC },
    Secret: { type: 'Opaque' },
    SecretVolumeSource: FILE_MODE,
    ServiceAccountTokenProjection: { expirationSeconds: 3600 },
    ServiceSpec: { type: 'ClusterIP', sessionAffinity: 'None' },
    StatefulSetPersistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
    StatefulSetSpec: {
      replicas: 1,
      revisionHistoryLimit: 10,
      podManagementPolicy: 'OrderedReady',
      persistentVolumeClaimRetentionPolicy: {},
      serviceName: '',
      updateStrategy: {},
    },
    StorageClass: { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  }),
);

type Rule = (value: ValueMap) => void;

/** Defaults that depend on other fields. A rule runs after those of the fields below it. */
export const DEFAULT_RULES: ReadonlyMap<string, Rule> = new Map(
  Object.entries<Rule>({
    Container: pullPolicy,
    DaemonSetUpdateStrategy: rolling({ maxUnavailable: 1, maxSurge: 0 }),
    DeploymentStrategy: rolling({ maxUnavailable: '25%', maxSurge: '25%' }),
    EphemeralContainer: pullPolicy,
    Job: job,
    Namespace: (namespace) => {
      const name = stringAt(namespace, 'metadata', 'name');
      if (name) ensureMap(namespace, 'metadata', 'labels')['kubernetes.io/metadata.name'] = name;
    },
    NetworkPolicySpec: (spec) => fill(spec, { policyTypes: spec.egress ? ['Ingress', 'Egress'] : ['Ingress'] }),
    Pod: pod,
    PodSpec: (spec) => {
      const account = spec.serviceAccountName ?? spec.serviceAccount;
      if (account) Object.assign(spec, { serviceAccountName: account, serviceAccount: account });
    },
    Secret: secret,
    ServicePort: (port) => fill(port, { targetPort: port.port ?? 0 }),
    ServiceSpec: service,
    StatefulSetUpdateStrategy: (strategy) => {
      if (!strategy.type) fill(strategy, { type: 'RollingUpdate', rollingUpdate: {} });
      fill(mapAt(strategy, 'rollingUpdate'), { partition: 0 });
    },
    Subject: (subject) => subject.kind !== 'ServiceAccount' && fill(subject, { apiGroup: RBAC }),
    Volume: (volume) => Object.keys(volume).length === 1 && fill(volume, { emptyDir: {} }),
  }),
);

function fill(map: ValueMap | undefined, defaults: ValueMap): void {
  if (!map) return;
  for (const [key, value] of Object.entries(defaults)) if (!Object.hasOwn(map, key)) setField(map, key, value);
}

function rolling(defaults: ValueMap): Rule {
  return (strategy) => strategy.type === 'RollingUpdate' && fill(ensureMap(strategy, 'rollingUpdate'), defaults);
}

function pullPolicy(container: ValueMap): void {
  const [name = '', digest] = (stringAt(container, 'image') ?? '').split('@');
  const tag = name.slice(name.lastIndexOf('/') + 1).split(':')[1];
  const isLatest = tag === 'latest' || (name !== '' && tag === undefined && digest === undefined);
  container.imagePullPolicy ??= isLatest ? 'Always' : 'IfNotPresent';
}

/** A pod gets these, and a template does not. */
function pod(value: ValueMap): void {
  const spec = mapAt(value, 'spec');
  fill(spec, { enableServiceLinks: true });
  for (const container of [...listAt(spec, 'containers'), ...listAt(spec, 'initContainers')].filter(isMap)) {
    const limits = mapAt(container, 'resources', 'limits');
    if (limits) fill(ensureMap(container, 'resources', 'requests'), limits);
    if (spec?.hostNetwork !== true) continue;
    for (const port of listAt(container, 'ports').filter(isMap)) fill(port, { hostPort: port.containerPort ?? 0 });
  }
}

/** A Job gets these, and a CronJob's template does not. */
function job(value: ValueMap): void {
  const spec = ensureMap(value, 'spec');
  if (spec.parallelism === undefined) fill(spec, { completions: 1, parallelism: 1 });
  fill(spec, {
    backoffLimit: spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    manualSelector: false,
    podReplacementPolicy: spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
    suspend: false,
  });
  const labels = mapAt(spec, 'template', 'metadata', 'labels');
  if (labels) fill(ensureMap(value, 'metadata'), { labels: { ...labels } });
}

function secret(value: ValueMap): void {
  for (const [key, text] of Object.entries(mapAt(value, 'stringData') ?? {}))
    setField(ensureMap(value, 'data'), key, Buffer.from(String(text)).toString('base64'));
  delete value.stringData;
}

function service(spec: ValueMap): void {
  if (spec.type !== 'ExternalName') fill(spec, { internalTrafficPolicy: 'Cluster' });
  if (spec.type === 'LoadBalancer') fill(spec, { allocateLoadBalancerNodePorts: true });
  if (spec.type === 'LoadBalancer' || spec.type === 'NodePort' || (spec.type === 'ClusterIP' && spec.externalIPs))
    fill(spec, { externalTrafficPolicy: 'Cluster' });
  if (spec.sessionAffinity === 'ClientIP')
    fill(ensureMap(spec, 'sessionAffinityConfig', 'clientIP'), { timeoutSeconds: 10_800 });
}
