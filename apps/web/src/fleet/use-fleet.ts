import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { AnswerOf, FleetFilter, GroupMember } from '@veranda/api';
import { apiQuery } from '../api/queries';

const route = getRouteApi('/fleet');

/** The sites that every tab is about. */
export function useFleetFilter(): FleetFilter {
  const { q, labels, at } = route.useSearch();
  return { q, labels, at };
}

export function useFleet(): UseQueryResult<AnswerOf<'GET /fleet'>> {
  return useQuery({ ...apiQuery('GET /fleet', { query: useFleetFilter() }), placeholderData: keepPreviousData });
}

/** How many of these drafts and proposals are roll backs. */
export function useRollBackCount(members: readonly GroupMember[]): number {
  const ids = new Set(members.map(({ revision }) => revision.id));
  return (
    useFleet().data?.items.filter(({ open, isRollingBack }) => isRollingBack && open && ids.has(open.id)).length ?? 0
  );
}
