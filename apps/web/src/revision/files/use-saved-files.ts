import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import type { Revision, RevisionFiles } from '@veranda/api';
import { useState } from 'react';
import { savedFilesQuery } from '../../catalog/saved-files';
import { type Edits, touchedPaths } from '../../unsaved/edits';
import type { FilesSearch } from './files-search';

interface SavedFiles {
  readonly saved: UseQueryResult<RevisionFiles>;
  /** What to show. It follows the address once the file there has been read, so the editor keeps its undo history. */
  readonly search: FilesSearch;
}

/** The saved files, with every one that has been opened or edited. */
export function useSavedFiles({ id, plain }: Revision, version: string, edits: Edits | undefined): SavedFiles {
  const wanted = useSearch({ from: '/revisions/$id/files' });
  const [paths, setPaths] = useState<readonly string[]>([]);
  const needed = plain ? [wanted.path ?? [], edits ? touchedPaths(edits) : []].flat() : [];
  if (needed.some((path) => !paths.includes(path))) setPaths([...new Set([...paths, ...needed])]);
  const saved = useQuery({ ...savedFilesQuery(id, version, paths), placeholderData: keepPreviousData });

  const [shown, setShown] = useState(wanted);
  const isWaiting = saved.data?.unread?.includes(wanted.path ?? '') ?? false;
  if (!isWaiting && shown !== wanted) setShown(wanted);
  return { saved, search: isWaiting ? shown : wanted };
}
