import { type FieldPath, identityOf, listAt, stringAt, type ValueMap } from '@veranda/krm';
import { type FieldSpec, fieldsNamedBy } from '../../toolkit/field-specs';
import { POD_SPECS, pathsFor } from '../../toolkit/workloads';

/** A field that holds the name of another resource. */
export interface NameReference {
  readonly path: FieldPath;
  readonly kind: string;
  readonly namespace: string;
}

/** By the kind that is referred to. */
type ByKind<T> = Readonly<Record<string, readonly T[]>>;

const inContainers = (...paths: string[]): string[] =>
  ['containers', 'initContainers'].flatMap((list) => paths.map((path) => `${list}/${path}`));
const of = (kind: string, ...paths: string[]): FieldSpec[] => paths.map((path) => ({ kind, path }));

const IN_POD_SPEC: ByKind<string> = {
  ConfigMap: [
    ...inContainers('env/valueFrom/configMapKeyRef/name', 'envFrom/configMapRef/name'),
    'volumes/configMap/name',
    'volumes/projected/sources/configMap/name',
  ],
  Secret: [
    ...inContainers('env/valueFrom/secretKeyRef/name', 'envFrom/secretRef/name'),
    'volumes/secret/secretName',
    'volumes/projected/sources/secret/name',
    'imagePullSecrets/name',
  ],
  ServiceAccount: ['serviceAccountName', 'serviceAccount'],
  PersistentVolumeClaim: ['volumes/persistentVolumeClaim/claimName'],
  PriorityClass: ['priorityClassName'],
};

const ELSEWHERE: ByKind<FieldSpec> = {
  Secret: [...of('Ingress', 'spec/tls/secretName'), ...of('ServiceAccount', 'imagePullSecrets/name', 'secrets/name')],
  Service: [
    ...of('Ingress', 'spec/rules/http/paths/backend/service/name', 'spec/defaultBackend/service/name'),
    ...of('Ingress', 'spec/rules/http/paths/backend/serviceName', 'spec/backend/serviceName'),
    ...of('StatefulSet', 'spec/serviceName'),
    ...of('APIService', 'spec/service/name'),
    ...of('CustomResourceDefinition', 'spec/conversion/webhook/clientConfig/service/name'),
    ...of('MutatingWebhookConfiguration', 'webhooks/clientConfig/service/name'),
    ...of('ValidatingWebhookConfiguration', 'webhooks/clientConfig/service/name'),
  ],
  PersistentVolume: of('PersistentVolumeClaim', 'spec/volumeName'),
  StorageClass: [
    ...of('PersistentVolume', 'spec/storageClassName'),
    ...of('PersistentVolumeClaim', 'spec/storageClassName'),
    ...of('StatefulSet', 'spec/volumeClaimTemplates/spec/storageClassName'),
  ],
  IngressClass: of('Ingress', 'spec/ingressClassName'),
};

/** These have the kind beside the name. */
const WITH_KIND = [
  ...of('RoleBinding', 'roleRef/name', 'subjects/name'),
  ...of('ClusterRoleBinding', 'roleRef/name', 'subjects/name'),
  ...of('HorizontalPodAutoscaler', 'spec/scaleTargetRef/name'),
];

const RULE_RESOURCES = { ConfigMap: 'configmaps', Secret: 'secrets', PersistentVolume: 'persistentvolumes' };

/** The namespace of a reference that holds in all of them, as in a ClusterRole. */
export const ANY_NAMESPACE = '*';

export function nameReferences(resource: ValueMap): NameReference[] {
  const beside = (path: FieldPath, key: string): string | undefined => stringAt(resource, ...path.slice(0, -1), key);
  const find = (specs: readonly FieldSpec[], kind?: string): NameReference[] =>
    fieldsNamedBy(specs, resource).map((path) => ({
      path,
      kind: kind ?? beside(path, 'kind') ?? '',
      namespace: beside(path, 'namespace') ?? identityOf(resource).namespace,
    }));
  const inPods = pathsFor(POD_SPECS, resource).flatMap((pod) =>
    Object.entries(IN_POD_SPEC).map(
      ([kind, paths]) => [kind, paths.map((path) => ({ path: `${pod}/${path}` }))] as const,
    ),
  );
  return [
    ...[...inPods, ...Object.entries(ELSEWHERE)].flatMap(([kind, specs]) => find(specs, kind)),
    ...find(WITH_KIND),
    ...ruleReferences(resource),
  ];
}

function ruleReferences(role: ValueMap): NameReference[] {
  if (role.kind !== 'Role' && role.kind !== 'ClusterRole') return [];
  const namespace = role.kind === 'Role' ? identityOf(role).namespace : ANY_NAMESPACE;
  return listAt(role, 'rules').flatMap((rule, index) =>
    Object.entries(RULE_RESOURCES)
      .filter(([, plural]) => listAt(rule, 'resources').some((covered) => covered === plural || covered === '*'))
      .flatMap(([kind]) =>
        listAt(rule, 'resourceNames').map((_name, at) => ({
          path: ['rules', index, 'resourceNames', at],
          kind,
          namespace,
        })),
      ),
  );
}
