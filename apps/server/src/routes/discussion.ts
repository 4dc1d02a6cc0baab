import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';

export function discussionHandlers({ catalog, comments }: HeldBackend): HandlersFor<'Discussion'> {
  return {
    'GET /revisions/:id/comments': async ({ params }) => ({
      items: await comments.on(await catalog.revision(params.id)),
    }),
    'POST /revisions/:id/comments': async ({ params, body: { text, on = null, version }, actor }) => {
      const revision = await catalog.revision(params.id);
      return comments.post(revision, { text, on, version: version ?? revision.stored.version, by: actor });
    },
    'DELETE /revisions/:id/comments/:comment': async ({ params, actor }) =>
      comments.remove((await catalog.revision(params.id)).id, params.comment, actor),
  };
}
