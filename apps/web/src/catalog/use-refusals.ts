import { useQuery } from '@tanstack/react-query';
import type { Refusals } from '@veranda/api';
import { apiQuery } from '../api/queries';

/** By action, why the user may not take it on a revision, whatever its checks say. Undefined until it is known. */
export function useRefusals(id: string | undefined): Refusals | undefined {
  const query = apiQuery('GET /revisions/:id', { params: { id: id ?? '' } });
  return useQuery({ ...query, enabled: id !== undefined, gcTime: 0 }).data?.refusals;
}
