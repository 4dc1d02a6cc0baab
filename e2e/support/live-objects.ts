import { execFileSync } from 'node:child_process';
import type { Manifest } from '@veranda/testing/porch';

const SERVER_SIDE = (manager: string): string[] => ['--server-side', `--field-manager=${manager}`];

/** How each tool applies an object, and what it adds to its metadata. */
export const APPLIERS = {
  flux: { flags: SERVER_SIDE('kustomize-controller'), labels: { 'kustomize.toolkit.fluxcd.io/name': 'sites' } },
  'config-sync': {
    flags: SERVER_SIDE('configsync.gke.io'),
    labels: { 'app.kubernetes.io/managed-by': 'configmanagement.gke.io' },
    annotations: { 'configsync.gke.io/manager': ':root', 'config.k8s.io/owning-inventory': 'root-sync' },
  },
  script: { flags: SERVER_SIDE('deploy-script') },
  argo: { flags: ['--field-manager=argocd-controller'], annotations: { 'argocd.argoproj.io/tracking-id': 'web' } },
  kubectl: { flags: [] },
} satisfies Record<string, { flags: string[]; labels?: object; annotations?: object }>;

/** Applies with the real kubectl, the way that a tool would. */
export function applyAs(kubeconfig: string, tool: keyof typeof APPLIERS, manifests: readonly Manifest[]): void {
  const { flags, ...marks }: { flags: string[]; labels?: object; annotations?: object } = APPLIERS[tool];
  const items = manifests.map(({ metadata, ...rest }) => ({
    ...rest,
    metadata: { ...metadata, ...marks, annotations: { ...marks.annotations, ...(metadata.annotations as object) } },
  }));
  execFileSync('kubectl', ['--kubeconfig', kubeconfig, 'apply', '--validate=false', '-f', '-', ...flags], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
}

/** The lean one has no sidecar, memory limit or `runAsNonRoot`, and another kind of probe. */
export function workload(name: string, form: 'full' | 'lean'): Manifest {
  const isFull = form === 'full';
  const app = {
    name: 'app',
    image: 'example.com/app:1',
    resources: { limits: { cpu: '1', ...(isFull && { memory: '256Mi' }) } },
    readinessProbe: isFull ? { httpGet: { port: 80 } } : { tcpSocket: { port: 80 } },
    ...(isFull && { securityContext: { runAsNonRoot: true } }),
  };
  const containers = [app, ...(isFull ? [{ name: 'sidecar', image: 'example.com/sidecar:1' }] : [])];
  const labels = { app: name };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  };
}
