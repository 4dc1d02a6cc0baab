const MOVED_FROM_EXTENSIONS: ReadonlyMap<string, string> = new Map([
  ['DaemonSet', 'apps'],
  ['Deployment', 'apps'],
  ['ReplicaSet', 'apps'],
  ['Ingress', 'networking.k8s.io'],
  ['NetworkPolicy', 'networking.k8s.io'],
  ['PodSecurityPolicy', 'policy'],
]);

/** The group that a kind has today. */
export function currentGroup(group: string, kind: string): string {
  return (group === 'extensions' && MOVED_FROM_EXTENSIONS.get(kind)) || group;
}
