// A repository's answer holds these facts, not the reasons, which would be most of a list of a thousand.

import type { Denials } from './clusters';
import type { Repository } from './repositories';
import { lackOf, type Role } from './roles';

export type Denied = Denials &
  Readonly<Partial<Record<'read' | 'write' | 'acknowledge' | 'approveDeletion' | 'waive', string>>>;

type RepositoryRights = Pick<Repository, 'name' | 'readOnly'> & {
  readonly role: Role | null;
  readonly porch: { readonly denied: Denials } | null;
};

/** By action, why the user's role, a cluster's RBAC or another writer forbids it in a repository. */
export function deniedIn({ name, role, porch, readOnly }: RepositoryRights): Denied {
  const reason = (needed: Role, action?: keyof Denials): string | undefined =>
    lackOf(needed, role, name) ?? (action && porch?.denied[action]);
  const write = (needed: Role, action: keyof Denials): string | undefined =>
    reason(needed, action) ?? readOnly ?? undefined;
  return {
    read: reason('viewer'),
    // What an author does without writing to Porch, such as commenting.
    write: reason('author'),
    acknowledge: reason('approver'),
    create: write('author', 'create'),
    save: write('author', 'save'),
    propose: write('author', 'propose'),
    delete: write('author', 'delete'),
    variants: porch?.denied.variants,
    sync: porch ? reason('author', 'sync') : undefined,
    decide: write('approver', 'decide'),
    approveDeletion: write('approver', 'delete'),
    unregister: reason('admin', 'unregister'),
    waive: reason('admin'),
  };
}
