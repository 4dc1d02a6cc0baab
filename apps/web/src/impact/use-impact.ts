import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Impact, Revision } from '@veranda/api';
import { call } from '../api/client';
import { apiQuery } from '../api/queries';
import { type Edits, isEmpty } from '../unsaved/edits';
import { usePaused } from '../unsaved/use-paused';

export function useImpact({ id }: Revision): UseQueryResult<Impact> {
  return useQuery(apiQuery('GET /revisions/:id/impact', { params: { id } }));
}

export interface UnsavedImpact {
  readonly data: Impact | undefined;
  readonly error: Error | null;
  /** Whether it is of some earlier text. */
  readonly behind: boolean;
}

/** What a draft of the package `.` would do with the edits, at each pause in typing. */
export function useUnsavedImpact({ id, plain, lifecycle }: Revision, edits: Edits): UnsavedImpact {
  const { value: paused, serial, behind } = usePaused(edits);
  const enabled = plain && lifecycle === 'Draft';
  const params = { id };
  const { data, error, isFetching } = useQuery({
    queryKey: ['POST /revisions/:id/impact', { params, serial }],
    queryFn: ({ signal }) =>
      isEmpty(paused)
        ? call('GET /revisions/:id/impact', { params }, signal)
        : call('POST /revisions/:id/impact', { params, body: paused }, signal),
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { data, error, behind: enabled && (behind || isFetching) };
}
