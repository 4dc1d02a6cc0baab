import type * as api from '@veranda/api';
import { openDrafts, type Revision, variantBehind, withCheckResults } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeGroupsView, conflictGroupsView, memberView } from './group-views';

const PATIENCE_MS = 300;

export function draftHandlers(backend: HeldBackend): HandlersFor<'Drafts'> {
  const { catalog, fleet } = backend;
  const rowView = (revision: Revision): api.OpenDraft => ({
    ...memberView({ revision }),
    hasConflicts: revision.hasConflicts,
    madeBy: variantBehind(fleet, revision) ?? null,
    updatedBy: revision.stored.updatedBy,
    updatedAt: revision.stored.updatedAt,
  });

  return {
    'GET /drafts': async ({ query, access: { sees } }) => ({
      items: (await openDrafts(catalog, query, sees)).map(rowView),
      workspaces: [...new Set((await openDrafts(catalog, {}, sees)).map(({ stored }) => stored.workspace))].sort(),
    }),
    'GET /drafts/conflicts': async ({ query, access: { sees } }) =>
      conflictGroupsView(
        backend,
        (await openDrafts(catalog, query, sees)).map((revision) => ({ revision })),
      ),
    'GET /drafts/changes': async ({ query, access: { sees } }) => {
      const { candidates, pending } = await withCheckResults(
        backend,
        await openDrafts(catalog, query, sees),
        PATIENCE_MS,
      );
      return { ...(await changeGroupsView(backend, candidates)), pending };
    },
  };
}
