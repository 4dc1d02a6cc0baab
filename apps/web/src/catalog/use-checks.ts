import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AnswerOf, Revision } from '@veranda/api';
import { apiQuery } from '../api/queries';

export function useChecks(revision: Revision): UseQueryResult<AnswerOf<'GET /revisions/:id/checks'>> {
  const query = apiQuery('GET /revisions/:id/checks', { params: { id: revision.id } });
  return useQuery({ ...query, enabled: revision.lifecycle !== 'Published' });
}
