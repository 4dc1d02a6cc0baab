import { createHash } from 'node:crypto';
import {
  type FieldPath,
  identityOf,
  isMap,
  mapAt,
  type Problem,
  positionOf,
  type Resource,
  standalone,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { isBinding, isPolicy } from '@veranda/policy';
import { API_GROUP } from '../../records/repository-objects';
import type { Strings } from './specs';

/** Whatever is neither one of Porch's kinds, nor a policy or its binding, is there to be injected or selected. */
export type Role = 'variant' | 'set' | 'repository' | 'policy' | 'source';

export interface ControlObject extends Resource {
  /** `PackageVariant/web`, `ConfigMap/north` or `Cluster.example.com/north`. Namespaces tell no objects apart. */
  readonly key: string;
  readonly name: string;
  readonly role: Role;
}

const ROLES = new Map<string, Role>([
  ['PackageVariant', 'variant'],
  ['PackageVariantSet', 'set'],
  ['Repository', 'repository'],
]);
const FOLDERS = { variant: 'variants', set: 'sets', repository: 'repositories' } as const;

export function controlObject(resource: Resource): ControlObject {
  const { value } = resource;
  const role = porchRoleOf(value) ?? (isPolicy(value) || isBinding(value) ? 'policy' : 'source');
  return { ...resource, name: identityOf(value).name, role, key: keyOf(value) };
}

export function keyOf(value: ValueMap): string {
  const { group, kind, name } = identityOf(value);
  return `${group && !porchRoleOf(value) ? `${kind}.${group}` : kind}/${name}`;
}

function porchRoleOf(value: ValueMap): Role | undefined {
  const { group, kind } = identityOf(value);
  return group === API_GROUP ? ROLES.get(kind) : undefined;
}

/** Where a new object is kept. */
export function homeOf({ role, key, name }: ControlObject): string {
  if (role === 'policy') return `policies/${name}.yaml`;
  return role === 'source' ? `sources/${key.toLowerCase()}.yaml` : `${FOLDERS[role]}/${name}.yaml`;
}

export function versionOf({ document }: ControlObject): string {
  return createHash('sha256').update(document.text).digest('hex').slice(0, 20);
}

export function labelsOf(value: ValueMap | undefined, field: 'labels' | 'annotations' = 'labels'): Strings {
  const entries = Object.entries(mapAt(value, 'metadata', field) ?? {});
  return Object.fromEntries(entries.map(([key, label]) => [key, String(label ?? '')]));
}

/** The names of a variant's two repositories, whether or not it is valid. */
export function endsOf({ value }: Resource): { upstream: string; downstream: string } {
  const repositoryAt = (end: string): string => stringAt(value, 'spec', end, 'repo') ?? '';
  return { upstream: repositoryAt('upstream'), downstream: repositoryAt('downstream') };
}

/** The spec of an object that has passed its schema. As in Kubernetes, null stands for a field that is left out. */
export function specOf<Spec>({ value }: Resource): Spec {
  return withoutNulls(value.spec ?? {}) as Spec;
}

export function problemAt(
  object: Resource,
  path: FieldPath,
  code: string,
  message: string,
  severity: Problem['severity'] = 'error',
): Problem {
  return { code, severity, message, file: object.file, ...positionOf(object, path) };
}

function withoutNulls(value: Value): Value {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (child === null ? [] : [[key, withoutNulls(child)]])),
  );
}

/** Whether two objects have the same text, wherever they lie. */
export function isWrittenAlike(a: ControlObject, b: ControlObject | undefined): boolean {
  return b !== undefined && standalone(a.document).text === standalone(b.document).text;
}
