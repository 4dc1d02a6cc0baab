import { lineageOf, searchContent } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { pageOf } from './pages';
import { linkTo } from './revision-view';

export function findingHandlers(deps: HeldBackend): HandlersFor<'Finding'> {
  return {
    'GET /search': async ({ query, access }) => {
      const { found, values, unread } = await searchContent(deps, query, access);
      const page = await pageOf(
        found.map((result) => ({ ...result, id: `${result.revision.id} ${result.target ?? ''}`.trim() })),
        query,
        async ({ revision, target, hits, total }) => ({
          target,
          revision: linkTo(revision),
          deployment: revision.repository.settings.deployment,
          hits,
          total,
        }),
      );
      return { ...page, values, unread };
    },
    'GET /revisions/:id/lineage': async ({ params, access }) => {
      const nodes = await lineageOf(deps, await deps.catalog.revision(params.id), access.sees);
      return {
        items: nodes.map(({ revision, ...node }) => ({ ...node, revision: revision ? linkTo(revision) : null })),
      };
    },
  };
}
