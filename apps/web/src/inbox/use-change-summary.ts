import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ChangeSummary } from '@veranda/api';
import { call } from '../api/client';

export interface Compared {
  readonly id: string;
  /** Without it, the summary is read again after every push. */
  readonly version?: string | undefined;
  readonly against?: string | undefined;
}

/** A summary may take a build, and a browser has few connections. The rest stay free for where the user goes next. */
const MOST_AT_ONCE = 2;
const running = new Set<Promise<unknown>>();

async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  while (running.size >= MOST_AT_ONCE) await Promise.race(running);
  const result = work();
  const ended: Promise<unknown> = Promise.allSettled([result]).then(() => running.delete(ended));
  running.add(ended);
  return result;
}

export function useChangeSummary({ id, version, against }: Compared, enabled: boolean): UseQueryResult<ChangeSummary> {
  const route = 'GET /revisions/:id/summary';
  return useQuery({
    queryKey: [route, { params: { id }, query: { against, version } }],
    queryFn: ({ signal }) => inTurn(() => call(route, { params: { id }, query: { against } }, signal)),
    enabled,
  });
}
