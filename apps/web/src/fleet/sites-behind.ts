import type { VersionSummary } from '@veranda/api';

/** How many sites ask for an older revision of the same blueprint. */
export function sitesBehind(versions: readonly VersionSummary[], { upstream }: VersionSummary): number {
  return versions
    .filter(
      ({ isLatest, upstream: other }) =>
        !isLatest && other.repository === upstream.repository && other.package === upstream.package,
    )
    .reduce((sum, { sites }) => sum + sites, 0);
}
