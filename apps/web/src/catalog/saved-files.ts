import type { UseQueryOptions } from '@tanstack/react-query';
import type { ApiError, RevisionFiles } from '@veranda/api';
import { apiQuery } from '../api/queries';

/**
 * The files of one version, which never change, so no event makes them stale. Of the package `.` only those that the
 * revision changes are read, and `paths`.
 */
export function savedFilesQuery(
  id: string,
  version: string,
  paths: readonly string[] = [],
): UseQueryOptions<RevisionFiles, ApiError> {
  const part = (query: { lazy: 'true' } | { path: string }): UseQueryOptions<RevisionFiles, ApiError> => ({
    ...apiQuery('GET /revisions/:id/files', { params: { id }, query: { version, ...query } }),
    staleTime: 'static',
  });
  const listing = part({ lazy: 'true' });
  if (paths.length === 0) return listing;
  return {
    queryKey: [...listing.queryKey, paths],
    staleTime: 'static',
    queryFn: async ({ client }) => {
      const listed = await client.fetchQuery(listing);
      const unread = paths.filter((path) => listed.unread?.includes(path));
      return (await Promise.all(unread.map((path) => client.fetchQuery(part({ path }))))).reduce(withPart, listed);
    },
  };
}

function withPart(whole: RevisionFiles, part: RevisionFiles): RevisionFiles {
  const read = new Set([...Object.keys(part.files), ...part.binaries.map(({ path }) => path)]);
  return {
    version: whole.version,
    files: { ...whole.files, ...part.files },
    masked: [...whole.masked, ...part.masked],
    executables: [...whole.executables, ...part.executables],
    binaries: [...whole.binaries.filter(({ path }) => !read.has(path)), ...part.binaries],
    unread: whole.unread?.filter((path) => !read.has(path)),
  };
}
