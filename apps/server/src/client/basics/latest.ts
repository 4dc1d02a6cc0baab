import type { Revision } from '@veranda/api';
import type { Server } from './server';

/** A command often follows a push with git, or a request to another replica, sooner than the server polls. */
export async function latestRevisions(server: Server, ids: readonly string[]): Promise<Revision[]> {
  const [refreshed, revisions] = [new Set<string>(), [] as Revision[]];
  for (const id of ids) {
    const read = (): Promise<Revision> => server.call('GET /revisions/:id', { params: { id } });
    let revision = await read();
    if (!refreshed.has(revision.repository)) {
      refreshed.add(revision.repository);
      await server.call('POST /repositories/:name/refresh', { params: { name: revision.repository } });
      revision = await read();
    }
    revisions.push(revision);
  }
  return revisions;
}
