import { useQuery } from '@tanstack/react-query';
import type { Denials, Repository, Role } from '@veranda/api';
import { lackOf } from '../account/roles';
import { apiQuery } from '../api/queries';

/** Undefined until they are known. */
export function useRepositories(): readonly Repository[] | undefined {
  return useQuery(apiQuery('GET /repositories', {})).data?.items;
}

export function useRepository(name: string | undefined): Repository | undefined {
  const select = ({ items }: { items: Repository[] }): Repository | undefined => items.find((it) => it.name === name);
  const { queryKey, queryFn } = apiQuery('GET /repositories', {});
  return useQuery({ queryKey, queryFn, select }).data;
}

export type Denied = Denials & { readonly approveDeletion?: string; readonly waive?: string };

/** By action, why the user's role or a cluster's RBAC forbids it in a repository. */
export function deniedIn({ name, role, porch }: Repository): Denied {
  const reason = (needed: Role, action?: keyof Denials): string | undefined =>
    lackOf(needed, role, name) ?? (action && porch?.denied[action]);
  return {
    create: reason('author', 'create'),
    save: reason('author', 'save'),
    propose: reason('author', 'propose'),
    delete: reason('author', 'delete'),
    variants: porch?.denied.variants,
    sync: porch ? reason('author', 'sync') : undefined,
    decide: reason('approver', 'decide'),
    approveDeletion: reason('approver', 'delete'),
    unregister: reason('admin', 'unregister'),
    waive: reason('admin'),
  };
}

export function useDenied(name: string | undefined): Denied {
  const repository = useRepository(name);
  return repository ? deniedIn(repository) : {};
}
