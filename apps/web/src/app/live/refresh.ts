import type { Query, QueryClient } from '@tanstack/react-query';
import type { Revision, ServerEvent } from '@veranda/api';
import { type CachedQuery, isList, type ListAnswer, outdates, revisionsIn } from './outdated';

/** Reads again what the events outdate; or everything, if events may have been missed. */
export function refresh(client: QueryClient, events: readonly ServerEvent[] | 'missed'): void {
  for (const query of client.getQueryCache().getAll()) {
    const cached = describe(client, query);
    if (events !== 'missed' && !events.some((event) => outdates(event, cached))) continue;
    const readAgain = (): Promise<void> =>
      client.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
    // An answer on its way may predate the event. Cancelling it instead would starve the screen under steady pushes.
    if (query.state.fetchStatus === 'fetching') query.promise?.then(readAgain, readAgain);
    else readAgain();
  }
}

function describe(client: QueryClient, { queryKey, state }: Query): CachedQuery {
  const [route, request] = queryKey as [CachedQuery['route'], CachedQuery['request'] & { params?: { id?: string } }];
  if (isList(route))
    return { route, request, revisions: state.data ? revisionsIn(state.data as ListAnswer) : undefined };
  const revision = client.getQueryData<Revision>(['GET /revisions/:id', { params: { id: request?.params?.id } }]);
  return { route, request, revisions: revision && [revision] };
}
