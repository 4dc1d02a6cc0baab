import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AnswerOf } from '@veranda/api';
import { apiQuery } from '../api/queries';
import { packagePlace, revisionLabel } from '../ui/names';
import type { Choice } from '../ui/picker';
import { hasWords } from '../ui/words';
import { LifecycleTag } from './status-tags';

type Matches = UseQueryResult<AnswerOf<'GET /revisions'>>;

export function useRevisionMatches(q: string, { limit, enabled }: { limit: number; enabled?: boolean }): Matches {
  return useQuery({
    ...apiQuery('GET /revisions', { query: { q, limit } }),
    enabled,
    placeholderData: keepPreviousData,
  });
}

/** Until the answer comes, the last one is narrowed here, so that a quick Enter never picks what does not match. */
export function revisionChoices(matches: Matches, query: string, pick: (id: string) => void): Choice[] {
  return (matches.data?.items ?? [])
    .map((revision) => ({
      key: revision.id,
      group: 'Revisions',
      label: `${packagePlace(revision)} ${revisionLabel(revision)}`,
      aside: <LifecycleTag revision={revision} />,
      pick: () => pick(revision.id),
    }))
    .filter(({ label }) => !matches.isPlaceholderData || hasWords(label, query));
}
