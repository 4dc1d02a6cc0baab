import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { AnswerOf, FleetFilter } from '@veranda/api';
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
