import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { AnswerOf, DraftFilter } from '@veranda/api';
import { apiQuery } from '../api/queries';

const route = getRouteApi('/drafts');

/** The drafts and proposals that every tab is about. */
export function useDraftFilter(): DraftFilter {
  const { workspace, repository, lifecycle, q } = route.useSearch();
  return { workspace, repository, lifecycle, q };
}

export function useDrafts(): UseQueryResult<AnswerOf<'GET /drafts'>> {
  return useQuery({ ...apiQuery('GET /drafts', { query: useDraftFilter() }), placeholderData: keepPreviousData });
}
