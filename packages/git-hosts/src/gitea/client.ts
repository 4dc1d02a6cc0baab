import { Api, type HttpResponse } from 'gitea-js';
import type { Repository } from '../shared/repository';

/** The largest page that Gitea gives unless it is set up otherwise. */
const PAGE_SIZE = 50;

export interface GiteaClient extends Pick<Repository, 'sleep'> {
  readonly repos: Api<unknown>['repos'];
  readonly user: Api<unknown>['user'];
  /** The owner and the name. Like every part of a path they are encoded, since the client does not do that. */
  readonly where: readonly [owner: string, name: string];
}

export function giteaClient({ api, path, send, sleep }: Repository): GiteaClient {
  const [owner = '', name = ''] = path.split('/').map(encodeURIComponent);
  const { repos, user } = new Api({ baseUrl: api, customFetch: send, baseApiParams: { format: 'json' } });
  return { repos, user, sleep, where: [owner, name] };
}

/** Goes by the total, since a server may give smaller pages than were asked for, and not every route sends links. */
export async function* itemsOf<T>(
  ask: (page: { page: number; limit: number }) => Promise<HttpResponse<T[], unknown>>,
): AsyncGenerator<T> {
  for (let page = 1, seen = 0; ; page++) {
    const { data, headers } = await ask({ page, limit: PAGE_SIZE });
    const items = data ?? [];
    // Gitea lists null for an item that it fails to load.
    yield* items.filter((item) => item !== null);
    seen += items.length;
    if (items.length === 0 || seen >= Number(headers.get('x-total-count') ?? Number.POSITIVE_INFINITY)) return;
  }
}

export async function allOf<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}
