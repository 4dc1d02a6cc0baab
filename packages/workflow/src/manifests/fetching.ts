import type { FetchOptions } from '@veranda/kustomize';
import type { Services } from '../services';

/** A repository that is registered is read under its registered address, which is known to sign in. */
export function fetchOptions({ catalog, checkReader }: Services): FetchOptions {
  return {
    registeredAs(remote): string | undefined {
      checkReader?.(remote);
      return catalog.repositoriesAt(remote)[0]?.settings.url;
    },
  };
}
