// Updates that an API server refuses and allows. Each is a merge patch in YAML, for one of these resources.

const POD = '{containers: [{name: web, image: "web:1.0", resources: {limits: {cpu: 500m}}}]}';
const TEMPLATE = `template: {metadata: {labels: {app: web, tier: front}}, spec: ${POD}}`;
const WORKLOAD = `selector: {matchLabels: {app: web}}, ${TEMPLATE}`;
const claim = (size: string, more = ''): string =>
  `{accessModes: [ReadWriteOnce], resources: {requests: {storage: ${size}}}, ${more}}`;
const claims = (spec: string, more = ''): string =>
  `spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: ${spec}, ${more}}]}`;
const podWith = (fields: string): string => `{containers: [{name: web, ${fields}}]}`;
const BINDING =
  'subjects: [{kind: User, name: ada}], roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}';

const version = (name: string, storage: boolean): string =>
  `{name: ${name}, served: true, storage: ${storage}, schema: {openAPIV3Schema: {type: object}}}`;

/** By kind: the API version, and all else but the name. */
export const RESOURCES: Readonly<Record<string, readonly [string, string]>> = {
  Deployment: ['apps/v1', `spec: {${WORKLOAD}}`],
  DaemonSet: ['apps/v1', `spec: {${WORKLOAD}}`],
  ReplicaSet: ['apps/v1', `spec: {${WORKLOAD}}`],
  StatefulSet: [
    'apps/v1',
    `spec: {${WORKLOAD}, serviceName: web, volumeClaimTemplates: [{metadata: {name: data}, spec: ${claim('1Gi')}}]}`,
  ],
  Job: ['batch/v1', `spec: {${TEMPLATE.replace('spec: {', 'spec: {restartPolicy: Never, ')}}`],
  CronJob: [
    'batch/v1',
    `spec: {schedule: "@daily", jobTemplate: {spec: {${TEMPLATE.replace('spec: {', 'spec: {restartPolicy: Never, ')}}}}`,
  ],
  Pod: ['v1', `spec: ${POD}`],
  RoleBinding: ['rbac.authorization.k8s.io/v1', BINDING],
  ClusterRoleBinding: ['rbac.authorization.k8s.io/v1', BINDING],
  PersistentVolumeClaim: ['v1', `spec: ${claim('2Gi', 'storageClassName: usual')}`],
  PersistentVolume: [
    'v1',
    'spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: nas, path: /a}}',
  ],
  Service: ['v1', 'spec: {ports: [{port: 80}], selector: {app: web}}'],
  Secret: ['v1', 'stringData: {password: one}'],
  ConfigMap: ['v1', 'data: {level: info}'],
  ResourceQuota: ['v1', 'spec: {hard: {pods: "1000"}}'],
  StorageClass: ['storage.k8s.io/v1', 'provisioner: example.com/disks'],
  CSIDriver: ['storage.k8s.io/v1', 'spec: {}'],
  VolumeAttributesClass: ['storage.k8s.io/v1', 'driverName: example.com, parameters: {iops: "1"}'],
  PriorityClass: ['scheduling.k8s.io/v1', 'value: 10'],
  IngressClass: ['networking.k8s.io/v1', 'spec: {controller: example.com/a}'],
  RuntimeClass: ['node.k8s.io/v1', 'handler: runc'],
  EndpointSlice: ['discovery.k8s.io/v1', 'addressType: IPv4, endpoints: []'],
  PodDisruptionBudget: ['policy/v1', 'spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}'],
  Disk: [
    'example.com/v1',
    'spec: {zone: a, size: 10, share: 1, keep: 90m, quota: 1Gi, key-name: k, tags: [a, b], mounts: [{name: a, path: /a}]}',
  ],
  CustomResourceDefinition: [
    'apiextensions.k8s.io/v1',
    `spec: {scope: Namespaced, names: {kind: Thing, plural: things}, versions: [${version('v1', true)}]}`,
  ],
};

/** The kind, the update, and perhaps a patch that it has had before. */
export type Update = readonly [kind: string, patch: string, earlier?: string];

const SUSPENDED = 'spec: {suspend: true}';
const INDEXED = 'spec: {completionMode: Indexed, completions: 2, parallelism: 2}';
const FROZEN = 'immutable: true';

export const REFUSED: readonly Update[] = [
  ...[
    'zone: b',
    'tier: fast',
    'size: 9',
    'share: 2.5',
    'keep: 9m',
    'quota: 1000Mi',
    'owner: root',
    'key-name: null',
    'tags: [a]',
    'mounts: [{name: a, path: /b}]',
  ].map((field): Update => ['Disk', `spec: {${field}}`]),
  ...['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'].map(
    (kind): Update => [kind, 'spec: {selector: {matchLabels: {tier: front}}}'],
  ),
  ['Deployment', 'spec: {selector: {matchExpressions: [{key: tier, operator: Exists}]}}'],
  ['StatefulSet', 'spec: {serviceName: other}'],
  ['StatefulSet', 'spec: {podManagementPolicy: Parallel}'],
  ['StatefulSet', claims(claim('2Gi'))],
  ['StatefulSet', claims(claim('1Gi', 'storageClassName: fast'))],
  ['StatefulSet', claims(claim('1Gi')).replace('name: data', 'name: data, labels: {team: a}')],
  ['StatefulSet', 'spec: {volumeClaimTemplates: null}'],
  ['Job', `spec: {template: {spec: ${podWith('image: "web:1.1", resources: {limits: {cpu: 500m}}')}}}`],
  ['Job', 'spec: {template: {metadata: {labels: {team: a}}}}'],
  ['Job', 'spec: {template: {spec: {nodeSelector: {zone: a}}}}'],
  ['Job', 'spec: {template: {spec: {serviceAccountName: other}}}', SUSPENDED],
  ['Job', 'spec: {completions: 3}'],
  ['Job', 'spec: {completions: 3}', INDEXED],
  ['Job', 'spec: {completionMode: Indexed}', 'spec: {completions: 1}'],
  ['Job', 'spec: {backoffLimitPerIndex: 1}', INDEXED],
  ['Pod', `spec: ${podWith('image: "web:1.0", args: [serve], resources: {limits: {cpu: 500m}}')}`],
  ['Pod', 'spec: {restartPolicy: Never}'],
  ['RoleBinding', 'roleRef: {name: edit}'],
  ['RoleBinding', 'roleRef: {kind: Role}'],
  ['ClusterRoleBinding', 'roleRef: {name: edit}'],
  ['PersistentVolumeClaim', 'spec: {storageClassName: fast}'],
  ['PersistentVolumeClaim', 'spec: {storageClassName: fast}', 'spec: {storageClassName: null}'],
  ['PersistentVolumeClaim', 'spec: {storageClassName: null}'],
  ['PersistentVolumeClaim', 'spec: {accessModes: [ReadWriteMany]}'],
  ['PersistentVolumeClaim', 'spec: {volumeMode: Block}'],
  ['PersistentVolumeClaim', 'spec: {volumeName: b}', 'spec: {volumeName: a}'],
  ['PersistentVolumeClaim', 'spec: {resources: {requests: {storage: 2G}}}'],
  ['PersistentVolume', 'spec: {nfs: {path: /b}}'],
  ['PersistentVolume', 'spec: {volumeMode: Block}'],
  ['Service', 'spec: {clusterIP: None}'],
  ['Service', 'spec: {clusterIP: 10.0.0.9}', 'spec: {clusterIP: 10.0.0.8}'],
  ['Service', 'spec: {loadBalancerClass: example.com/b}', 'spec: {type: LoadBalancer}'],
  ['Secret', 'type: example.com/token'],
  ['Secret', 'stringData: {password: two}', FROZEN],
  ['ConfigMap', 'data: {level: debug}', FROZEN],
  ['ConfigMap', 'immutable: false', FROZEN],
  ['ResourceQuota', 'spec: {scopes: [Terminating]}'],
  ['StorageClass', 'provisioner: example.com/other'],
  ['StorageClass', 'parameters: {type: ssd}'],
  ['StorageClass', 'reclaimPolicy: Retain'],
  ['StorageClass', 'volumeBindingMode: WaitForFirstConsumer'],
  ['CSIDriver', 'spec: {attachRequired: false}'],
  ['VolumeAttributesClass', 'parameters: {iops: "2"}'],
  ['PriorityClass', 'value: 11'],
  ['PriorityClass', 'preemptionPolicy: Never'],
  ['IngressClass', 'spec: {controller: example.com/b}'],
  ['RuntimeClass', 'handler: gvisor'],
  ['EndpointSlice', 'addressType: IPv6'],
  ['CustomResourceDefinition', 'spec: {scope: Cluster}'],
  ['CustomResourceDefinition', 'spec: {names: {kind: Other}}'],
  ['CustomResourceDefinition', `spec: {versions: [${version('v2', true)}]}`],
];

export const ALLOWED: readonly Update[] = [
  ...[
    'zone: null',
    'tier: usual',
    'size: 11',
    'share: 1.5',
    'keep: 2h',
    'quota: 2G',
    'owner: ada',
    'late: now',
    'tags: [b, a]',
    'mounts: [{name: b, path: /b}, {name: a, path: /a}]',
  ].map((field): Update => ['Disk', `spec: {${field}}`]),
  ['Deployment', 'spec: {replicas: 3, template: {metadata: {labels: {team: a}}}}'],
  ['Deployment', 'spec: {selector: {matchExpressions: []}}'],
  [
    'StatefulSet',
    `spec: {replicas: 3, minReadySeconds: 5, revisionHistoryLimit: 3, template: {spec: ${podWith('image: "web:1.1"')}}}`,
  ],
  ['StatefulSet', 'spec: {podManagementPolicy: OrderedReady}'],
  ['StatefulSet', claims(claim('1024Mi', 'volumeMode: Filesystem'))],
  ['StatefulSet', claims(claim('"1073741824"'), 'apiVersion: v1, kind: PersistentVolumeClaim')],
  ['Job', 'spec: {parallelism: 2, backoffLimit: 1, ttlSecondsAfterFinished: 60}'],
  [
    'Job',
    'spec: {completions: 1, completionMode: NonIndexed, template: {spec: {dnsPolicy: ClusterFirst, hostNetwork: false}}}',
  ],
  [
    'Job',
    `spec: {template: {spec: ${podWith('image: "web:1.0", imagePullPolicy: IfNotPresent, resources: {limits: {cpu: 0.5}}')}}}`,
  ],
  ['Job', 'spec: {template: {spec: {nodeSelector: {zone: a}}}}', SUSPENDED],
  ['Job', 'spec: {completions: 3, parallelism: 3}', INDEXED],
  ['CronJob', `spec: {jobTemplate: {spec: {template: {spec: ${podWith('image: "web:1.1"')}}}}}`],
  ['Pod', `spec: ${podWith('image: "web:1.1", resources: {limits: {cpu: 500m}}')}`],
  ['Pod', 'spec: {activeDeadlineSeconds: 60}'],
  ['RoleBinding', 'subjects: [{kind: User, name: bob}]'],
  ['RoleBinding', 'roleRef: {apiGroup: rbac.authorization.k8s.io}', 'roleRef: {apiGroup: null}'],
  ['PersistentVolumeClaim', 'spec: {resources: {requests: {storage: 3Gi}}}'],
  ['PersistentVolumeClaim', 'spec: {volumeMode: Filesystem, resources: {requests: {storage: 2048Mi}}}'],
  ['PersistentVolumeClaim', 'spec: {volumeName: a}'],
  [
    'PersistentVolume',
    'spec: {capacity: {storage: 2Gi}, persistentVolumeReclaimPolicy: Delete, storageClassName: fast}',
  ],
  ['Service', 'spec: {type: NodePort, selector: {app: other}}'],
  ['Service', 'spec: {clusterIP: null}', 'spec: {clusterIP: None}'],
  ['Service', 'spec: {type: ExternalName, externalName: example.com, clusterIP: null}', 'spec: {clusterIP: 10.0.0.7}'],
  ['Service', 'spec: {type: LoadBalancer, loadBalancerClass: example.com/b}'],
  ['Secret', 'type: Opaque, stringData: {password: two}'],
  ['Secret', 'stringData: null, data: {password: b25l}', FROZEN],
  ['ConfigMap', 'data: {level: debug}, immutable: true'],
  ['ConfigMap', 'metadata: {labels: {team: a}}', FROZEN],
  ['ResourceQuota', 'spec: {hard: {pods: "2000"}}'],
  ['StorageClass', 'reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true'],
  ['CSIDriver', 'spec: {attachRequired: true, volumeLifecycleModes: [Persistent], podInfoOnMount: true}'],
  ['PriorityClass', 'description: Urgent, preemptionPolicy: PreemptLowerPriority'],
  ['PodDisruptionBudget', 'spec: {selector: {matchLabels: {tier: front}}}'],
  [
    'CustomResourceDefinition',
    `spec: {names: {shortNames: [th]}, versions: [${version('v1', false)}, ${version('v2', true)}]}`,
  ],
];

const rule = (text: string, more = ''): string => `x-kubernetes-validations: [{rule: "${text}", ${more}}]`;
const FIXED = rule('self == oldSelf', 'message: It is fixed');
const TEXT = 'type: string, maxLength: 20';
const DISK_FIELDS = [
  `zone: {${TEXT}, ${FIXED}}`,
  `tier: {${TEXT}, default: usual, ${FIXED}}`,
  `size: {type: integer, ${rule('self >= oldSelf')}}`,
  `share: {type: number, ${rule('self <= oldSelf * 2.0')}}`,
  `keep: {${TEXT}, format: duration, ${rule('self >= oldSelf')}}`,
  `quota: {${TEXT}, ${rule('!quantity(self).isLessThan(quantity(oldSelf))')}}`,
  `owner: {${TEXT}, ${rule("oldSelf.hasValue() || self != 'root'", 'optionalOldSelf: true')}}`,
  `late: {${TEXT}, ${FIXED}}`,
  `key-name: {${TEXT}}`,
  `tags: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {${TEXT}}, ${FIXED}}`,
  `mounts: {type: array, maxItems: 5, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name], properties: {name: {${TEXT}}, path: {${TEXT}, ${FIXED}}}}}`,
];
const DISK = `{type: object, properties: {spec: {type: object, properties: {${DISK_FIELDS}}, ${rule('!has(oldSelf.key__dash__name) || has(self.key__dash__name)')}}}}`;

/** Of the kind `Disk`, whose rules compare it with its former self. */
export const DISK_DEFINITION = `metadata: {name: disks.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Disk, plural: disks}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: ${DISK}}}]}`;
