import { identityLabel, identityOf, stringAt } from '@veranda/krm';
import type { Hazard, Rule } from '../rule';

/** The minor version of Kubernetes 1 that stopped serving an API, and the kinds if it was not all of them. */
const REMOVALS: readonly (readonly [minor: number, apiVersion: string, ...kinds: string[]])[] = [
  [16, 'apps/v1beta1'],
  [16, 'apps/v1beta2'],
  [16, 'extensions/v1beta1', 'DaemonSet', 'Deployment', 'NetworkPolicy', 'PodSecurityPolicy', 'ReplicaSet'],
  [22, 'extensions/v1beta1'],
  [22, 'admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
  [22, 'apiextensions.k8s.io/v1beta1'],
  [22, 'apiregistration.k8s.io/v1beta1'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'networking.k8s.io/v1beta1', 'Ingress', 'IngressClass'],
  [22, 'rbac.authorization.k8s.io/v1beta1'],
  [22, 'scheduling.k8s.io/v1beta1', 'PriorityClass'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver', 'CSINode', 'StorageClass', 'VolumeAttachment'],
  [25, 'autoscaling/v2beta1'],
  [25, 'batch/v1beta1'],
  [25, 'discovery.k8s.io/v1beta1'],
  [25, 'events.k8s.io/v1beta1'],
  [25, 'node.k8s.io/v1beta1'],
  [25, 'policy/v1beta1'],
  [26, 'autoscaling/v2beta2'],
  [26, 'flowcontrol.apiserver.k8s.io/v1beta1'],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2'],
  [32, 'flowcontrol.apiserver.k8s.io/v1beta3'],
];

/** With no cluster to ask, only what every supported version has dropped counts. */
const OLDEST_LIKELY = 29;

export const removedApis: Rule = ({ pairs, kubernetesMinor }) =>
  pairs.flatMap(({ before, after }): Hazard[] => {
    const apiVersion = stringAt(after, 'apiVersion');
    if (!after || apiVersion === before?.apiVersion) return [];
    const identity = identityOf(after);
    const [minor = Infinity] =
      REMOVALS.find(
        ([, api, ...kinds]) => api === apiVersion && (kinds.length === 0 || kinds.includes(identity.kind)),
      ) ?? [];
    if (minor > (kubernetesMinor ?? OLDEST_LIKELY)) return [];
    const cluster = kubernetesMinor === undefined ? '' : ` A connected cluster runs 1.${kubernetesMinor}.`;
    const message = `${identityLabel(identity)} uses ${apiVersion}, which Kubernetes 1.${minor} removed.${cluster}`;
    return [
      {
        code: 'removed-api',
        resource: after,
        path: ['apiVersion'],
        message,
        content: apiVersion ?? '',
        hint: apiVersion,
      },
    ];
  });
