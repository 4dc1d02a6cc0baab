import type { FetchOptions } from '@veranda/kustomize';
import type { FetchDeps } from './lineage';

/** A repository that is registered is read under its registered address, which is known to sign in. */
export function fetchOptions({ catalog, reader }: Pick<FetchDeps, 'catalog' | 'reader'>): FetchOptions {
  return {
    registeredAs: (remote) => catalog.repositoriesAt(remote)[0]?.settings.url,
    checkRead: reader.readsAll
      ? undefined
      : ({ remote, directory, ref }, file) =>
          reader.check({ repo: remote, directory, ref: ref ?? undefined }, file && new Map([[directory, file]])),
  };
}
