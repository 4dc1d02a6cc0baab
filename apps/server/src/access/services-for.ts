import type { Backend } from '../backend';
import type { Access } from './roles';

/**
 * Veranda holds the credentials of every registered repository, and a package can name any address as its upstream or
 * a remote base. This keeps that from being a way to read a repository in which one has no role.
 */
export function servicesFor(backend: Backend, access: Access): Backend {
  if (access.everywhere) return backend;
  return {
    ...backend,
    checkReader(remote): void {
      const names = backend.catalog.repositoriesAt(remote).map(({ settings }) => settings.name);
      if (names.length > 0 && !names.some(access.sees)) throw access.refusal(`viewer in the repository at ${remote}`);
    },
  };
}
