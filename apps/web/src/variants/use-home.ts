import { useSearch } from '@tanstack/react-router';
import type { ObjectRole } from '@veranda/api';
import { lists } from './kinds';

/** The cluster whose Porch holds the objects on this page; undefined for the control repository. */
export function useHome(): string | undefined {
  return useSearch({ strict: false }).cluster;
}

type Listing =
  | (typeof lists)[ObjectRole]
  | { title: string; link: { to: '/clusters/$cluster/variants'; params: { cluster: string } } };

/** Where the objects of a role are listed, in either home. */
export function listOf(role: ObjectRole, cluster: string | undefined): Listing {
  if (cluster === undefined) return lists[role];
  return { title: `Variants in ${cluster}`, link: { to: '/clusters/$cluster/variants', params: { cluster } } };
}
