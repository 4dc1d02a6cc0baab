import type { RevisionKey } from './package-store';

/** The package at the top of the registered directory: a kpt package, or else all that lies outside the kpt packages. */
export const ROOT_PACKAGE = '.';

/**
 * Porch's name for a revision: `<repository>.<package with dots for slashes>.<workspace>`. Characters that Porch
 * would not accept become `_` and their bytes in hex, so different keys never share a name.
 */
export function revisionName(repository: string, key: RevisionKey): string {
  const segments = key.package === ROOT_PACKAGE ? [] : key.package.split('/');
  return [repository, ...segments, key.workspace].map(escapeSegment).join('.');
}

function escapeSegment(segment: string): string {
  return segment.replace(/[^A-Za-z0-9-]+/g, (odd) => Buffer.from(odd).toString('hex').replace(/../g, '_$&'));
}
