import type { ObjectRole } from '@veranda/api';

export const newKinds = [
  'PackageVariant',
  'PackageVariantSet',
  'ConfigMap',
  'Repository',
  'ValidatingAdmissionPolicy',
] as const;
export type NewKind = (typeof newKinds)[number];

/** The parameters of an object's route. */
export function splitKey(key: string): { kind: string; name: string } {
  const [kind = '', name = ''] = key.split('/');
  return { kind, name };
}

export function roleOf(kind: string): ObjectRole {
  if (kind === 'PackageVariant') return 'variant';
  if (kind === 'PackageVariantSet') return 'set';
  if (kind.startsWith('ValidatingAdmissionPolicy')) return 'policy';
  return kind === 'Repository' ? 'repository' : 'source';
}

/** A repository itself is never touched, so "Delete" would alarm. */
export function removalOf(role: ObjectRole): string {
  return role === 'repository' ? 'Unregister' : 'Delete';
}

/** Where the objects of each role are listed. */
export const lists = {
  variant: { title: 'Variants', link: { to: '/variants', search: {} } },
  set: { title: 'Sets', link: { to: '/variants', search: { tab: 'sets' } } },
  source: { title: 'Injection sources', link: { to: '/variants', search: { tab: 'sources' } } },
  policy: { title: 'Policies', link: { to: '/policies', search: {} } },
  repository: { title: 'Repositories', link: { to: '/repositories', search: {} } },
} as const;
