import { stringifyYaml, type ValueMap } from '@veranda/krm';
import { WEB } from './samples';

function resource(apiVersion: string, kind: string, name: string, body: ValueMap = {}): string {
  return stringifyYaml({ apiVersion, kind, metadata: { name, namespace: 'example' }, ...body });
}

const RBAC = 'rbac.authorization.k8s.io';
const selector = { matchLabels: { app: 'web' } };

/** A blueprint of ten resources, beside its Kptfile, context and setters. */
export const SHOP = {
  ...WEB,
  'settings.yaml': resource('v1', 'ConfigMap', 'settings', { data: { LOG_LEVEL: 'info', CACHE_TIME: '60s' } }),
  'access.yaml': [
    resource('v1', 'ServiceAccount', 'web'),
    resource(`${RBAC}/v1`, 'Role', 'web', { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }] }),
    resource(`${RBAC}/v1`, 'RoleBinding', 'web', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'web' },
      subjects: [{ kind: 'ServiceAccount', name: 'web', namespace: 'example' }],
    }),
  ].join('---\n'),
  'scaling.yaml': [
    resource('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 4 },
    }),
    resource('policy/v1', 'PodDisruptionBudget', 'web', { spec: { minAvailable: 1, selector } }),
  ].join('---\n'),
  'network.yaml': resource('networking.k8s.io/v1', 'NetworkPolicy', 'web', {
    spec: { podSelector: selector, ingress: [{ ports: [{ port: 80 }] }] },
  }),
  'quota.yaml': resource('v1', 'ResourceQuota', 'web', { spec: { hard: { pods: '10' } } }),
};

/** The first `old` in a file, and what replaces it. */
export type Edit = readonly [file: keyof typeof SHOP, old: string, replacement: string];

/** What the blueprint's second revision changes. */
export const SHOP_UPDATE: readonly Edit[] = [
  ['setters.yaml', 'tag: "1.0"', 'tag: "2.0"'],
  ['deployment.yaml', 'memory: 256Mi', 'memory: 512Mi'],
  ['settings.yaml', 'CACHE_TIME: 60s', 'CACHE_TIME: 30s'],
  ['scaling.yaml', 'maxReplicas: 4', 'maxReplicas: 6'],
];

/** Edits that a site might make. All but the last collide with the update. */
export const SITE_EDITS = {
  memory: ['deployment.yaml', 'memory: 256Mi', 'memory: 1Gi'],
  cache: ['settings.yaml', 'CACHE_TIME: 60s', 'CACHE_TIME: 15m'],
  scaling: ['scaling.yaml', 'maxReplicas: 4', 'maxReplicas: 12'],
  port: ['service.yaml', 'port: 80', 'port: 8080'],
} as const satisfies Record<string, Edit>;

/** The files that the edits change. */
export function edited(files: Record<string, string>, edits: readonly Edit[]): Record<string, string> {
  const changed: Record<string, string> = {};
  for (const [file, old, replacement] of edits) {
    const text = changed[file] ?? files[file];
    if (!text?.includes(old)) throw new Error(`${file} lacks "${old}":\n${text}`);
    changed[file] = text.replace(old, replacement);
  }
  return changed;
}
