import { identityOf, type Value } from '@veranda/krm';

const GROUPS: Readonly<Record<string, readonly string[]>> = {
  CronJob: ['batch'],
  DaemonSet: ['apps', 'extensions'],
  Deployment: ['apps', 'extensions'],
  Job: ['batch'],
  NetworkPolicy: ['networking.k8s.io', 'extensions'],
  Pod: [''],
  PodDisruptionBudget: ['policy'],
  PodTemplate: [''],
  ReplicaSet: ['apps', 'extensions'],
  ReplicationController: [''],
  Service: [''],
  StatefulSet: ['apps'],
};

/** Kinds that select their pods by `spec.selector.matchLabels`. */
export const APPS = ['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet'];

/** Kinds that have a pod template at `spec.template`. */
const TEMPLATED = [...APPS, 'ReplicationController', 'Job'];

/** Some fields, as field spec paths, that some built-in kinds have. */
export type KindFields = readonly (readonly [kinds: readonly string[], ...paths: string[]])[];

/** Where pod templates are, and the job template that holds a CronJob's. */
export const TEMPLATES: KindFields = [
  [TEMPLATED, 'spec/template'],
  [['CronJob'], 'spec/jobTemplate', 'spec/jobTemplate/spec/template'],
];

export const POD_SPECS: KindFields = [
  [['Pod'], 'spec'],
  [['PodTemplate'], 'template/spec'],
  [TEMPLATED, 'spec/template/spec'],
  [['CronJob'], 'spec/jobTemplate/spec/template/spec'],
];

/** The paths for a resource. A namesake in another group, such as Knative's Service, has none. */
export function pathsFor(fields: KindFields, resource: Value): string[] {
  const { group, kind } = identityOf(resource);
  return fields.flatMap(([kinds, ...paths]) => (kinds.includes(kind) && GROUPS[kind]?.includes(group) ? paths : []));
}
