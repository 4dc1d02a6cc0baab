import type { FetchOptions } from '@veranda/kustomize';
import type { GitCredentials } from '@veranda/store';
import type { FetchDeps } from './lineage';

export interface FetchingDeps extends Pick<FetchDeps, 'catalog' | 'reader'> {
  readonly credentials: GitCredentials;
}

/** For a build in `repository`. One that is registered is read under its registered address, which is known to sign in. */
export function fetchOptions(
  { catalog, credentials, reader }: FetchingDeps,
  repository: string | undefined,
): FetchOptions {
  return {
    chartCredential: repository === undefined ? undefined : (url) => credentials.forChart(repository, url),
    registeredAs: (remote) => catalog.repositoriesAt(remote)[0]?.settings.url,
    checkRead: reader.readsAll
      ? undefined
      : ({ remote, directory, ref }, file) =>
          reader.check({ repo: remote, directory, ref: ref ?? undefined }, file && new Map([[directory, file]])),
  };
}
