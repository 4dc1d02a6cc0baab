import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AnswerOf, Subject, Target } from '@veranda/api';
import { call } from '../api/client';

export type Targets = AnswerOf<'GET /targets'>;

const POLL_MILLISECONDS = 1500;

/** All targets of a repository, or of every one. Their images come in as the server builds them. */
export function useTargets(name: string | undefined, q: string | undefined): UseQueryResult<Targets> {
  return useQuery({
    queryKey: ['GET /targets', { name, q }],
    queryFn: async ({ signal }) => {
      const read = (cursor?: string): Promise<Targets> => {
        const query = { q, cursor, limit: 1000, build: 'true' } as const;
        return name === undefined
          ? call('GET /targets', { query }, signal)
          : call('GET /repositories/:name/targets', { params: { name }, query }, signal);
      };
      let page = await read();
      const items = [...page.items];
      while (page.nextCursor) {
        page = await read(page.nextCursor);
        items.push(...page.items);
      }
      return { ...page, items };
    },
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data } }) =>
      data !== undefined && data.pending + data.unread.length > 0 && POLL_MILLISECONDS,
  });
}

/** A repository's name holds no colon. */
export function keyOf({ repository, name }: Target): string {
  return `${repository}:${name}`;
}

export function subjectOf({ repository, package: name, name: target, cluster, environment }: Target): Subject {
  return { repository, package: name, target, site: { cluster, environment } };
}
