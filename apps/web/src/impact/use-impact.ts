import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Impact, Revision } from '@veranda/api';
import { useMemo } from 'react';
import { call } from '../api/client';
import { apiQuery } from '../api/queries';
import { type Edits, isEmpty } from '../unsaved/edits';

export function useImpact({ id }: Revision, enabled = true): UseQueryResult<Impact> {
  return useQuery({ ...apiQuery('GET /revisions/:id/impact', { params: { id } }), enabled });
}

export interface UnsavedImpact {
  readonly data: Impact | undefined;
  readonly error: Error | null;
  /** Whether it is of some earlier text. */
  readonly behind: boolean;
}

const PAUSE_MILLISECONDS = 100;

let pauses = 0;

/** What a draft of the package `.` would do with the edits, at each pause in typing. */
export function useUnsavedImpact({ id, plain, lifecycle }: Revision, edits: Edits): UnsavedImpact {
  const current = useMemo(() => ({ edits, serial: ++pauses }), [edits]);
  const [paused] = useDebouncedValue(current, PAUSE_MILLISECONDS);
  const enabled = plain && lifecycle === 'Draft';
  const params = { id };
  const { data, error, isFetching } = useQuery({
    queryKey: ['POST /revisions/:id/impact', { params, serial: paused.serial }],
    queryFn: ({ signal }) =>
      isEmpty(paused.edits)
        ? call('GET /revisions/:id/impact', { params }, signal)
        : call('POST /revisions/:id/impact', { params, body: paused.edits }, signal),
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { data, error, behind: enabled && (paused !== current || isFetching) };
}
