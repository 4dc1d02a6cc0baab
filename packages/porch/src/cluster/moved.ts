import type { RepositoryObject } from '../store/objects';

export const MOVED =
  "It has moved to Porch's v1alpha2 API, which Veranda does not speak, so its packages cannot be listed. Register its address as a git repository to read what it has published.";

export function usesNewApi({ metadata }: RepositoryObject): boolean {
  return metadata.annotations?.['porch.kpt.dev/v1alpha2-migration'] === 'true';
}
