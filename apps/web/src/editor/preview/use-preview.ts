import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ApiError, type RenderReport, type RevisionFiles } from '@veranda/api';
import { useMemo, useState } from 'react';
import { call } from '../../api/client';
import { type Edits, isEmpty, type WorkingFiles, workingFiles } from '../../unsaved/edits';
import { usePaused } from '../../unsaved/use-paused';

/** A render, with the files that it was made from: the editor may be some keystrokes further on. */
export interface Preview {
  readonly report: RenderReport;
  readonly input: WorkingFiles;
}

export interface PreviewState {
  readonly preview: Preview | undefined;
  /** The latest that did not fail, which stays on screen while a line is half typed. */
  readonly lastGood: Preview | undefined;
  readonly behind: boolean;
  readonly error: Error | null;
}

const RETRY_MILLISECONDS = 3000;

export function usePreview(id: string, saved: RevisionFiles, edits: Edits): PreviewState {
  const { value: paused, serial, behind } = usePaused(useMemo(() => ({ saved, edits }), [saved, edits]));
  const params = { id };
  const query = useQuery({
    queryKey: ['POST /revisions/:id/preview', { params, serial }],
    queryFn: async ({ signal }): Promise<Preview> => ({
      input: workingFiles(paused.saved, paused.edits),
      report: await (isEmpty(paused.edits)
        ? call('GET /revisions/:id/render', { params }, signal)
        : call('POST /revisions/:id/preview', { params, body: paused.edits }, signal)),
    }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => isUnanswered(state.error) && RETRY_MILLISECONDS,
    // Every pause in typing has a key of its own.
    gcTime: 0,
  });
  const preview = query.data;
  const [lastGood, setLastGood] = useState<Preview>();
  if (preview && preview !== lastGood && preview.report.status !== 'failed') setLastGood(preview);
  return { preview, lastGood, behind: behind || query.isFetching, error: query.error };
}

function isUnanswered(error: Error | null): boolean {
  return error instanceof ApiError && error.document.code === 'no-answer';
}
