import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ApiError, PolicyReport } from '@veranda/api';
import { call } from '../api/client';

/** The server judges only while it is asked. */
const NEXT_PART_MS = 100;

/** What violates the policies today. With `yaml`, those that applying it would add or change. */
export function usePolicyReport(yaml?: string): UseQueryResult<PolicyReport, ApiError> {
  return useQuery<PolicyReport, ApiError>({
    queryKey: yaml === undefined ? ['GET /policies/violations', {}] : ['POST /policies/preview', { body: { yaml } }],
    queryFn: ({ signal }) =>
      yaml === undefined
        ? call('GET /policies/violations', {}, signal)
        : call('POST /policies/preview', { body: { yaml } }, signal),
    refetchInterval: ({ state }) => !state.error && (state.data?.pending ?? 0) > 0 && NEXT_PART_MS,
    gcTime: 0,
  });
}
