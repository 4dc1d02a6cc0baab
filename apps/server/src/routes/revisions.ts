import type * as api from '@veranda/api';
import type { Actor } from '@veranda/store';
import { unpackArchive } from '@veranda/store/archive';
import {
  approve,
  approveDeletion,
  beginEdits,
  createDraft,
  type DraftSource,
  discard,
  findPackages,
  findRevisions,
  type Intent,
  overwrittenInUpload,
  propose,
  proposeDeletion,
  type Revision,
  reject,
  rejectDeletion,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { actionsFor } from '../access/revision-actions';
import type { HandlersFor } from '../http/api-router';
import { pageOf } from './pages';
import { revisionView } from './revision-view';

interface StepCall {
  readonly params: { readonly id: string };
  readonly body: { readonly version: string; readonly message?: string };
  readonly actor: Actor;
}

export function revisionHandlers(deps: HeldBackend): HandlersFor<'Revisions'> {
  const { catalog } = deps;
  const view = (revision: Revision): Promise<api.Revision> => revisionView(deps, revision);
  const step =
    (action: (deps: HeldBackend, intent: Intent) => Promise<Revision>) =>
    async ({ params, body, actor }: StepCall): Promise<api.Revision> =>
      view(await action(deps, { ...params, ...body, actor }));

  return {
    'GET /packages': async ({ query, access: { sees } }) =>
      pageOf(await findPackages(catalog, { ...query, sees }), query, async (head) =>
        packageView(head, await view(head)),
      ),
    'GET /revisions': async ({ query, access: { sees } }) =>
      pageOf(await findRevisions(catalog, { ...query, sees }), query, view),
    'POST /revisions': async ({ body, actor }) => {
      const source: DraftSource =
        body.source.type === 'archive'
          ? { type: 'upload', files: await unpackArchive(Buffer.from(body.source.archive, 'base64')) }
          : body.source;
      const draft = await createDraft(deps, { ...body, source }, actor);
      const overwritten = source.type === 'upload' ? await overwrittenInUpload(deps, draft, source.files) : undefined;
      return { ...(await view(draft)), overwritten };
    },
    'GET /revisions/:id': async ({ params, access }) => {
      const revision = await view(await catalog.revision(params.id));
      return { ...revision, ...(await actionsFor(deps, access, revision)) };
    },
    'DELETE /revisions/:id': ({ params, query, actor }) => step(discard)({ params, body: query, actor }),
    'GET /revisions/:id/history': async ({ params }) => {
      const { repository, stored } = await catalog.revision(params.id);
      const history = await repository.store.history(stored);
      return {
        items: history.map(
          ({ caughtUp: _caughtUp, rewrittenBy: _rewrittenBy, sourceAuthors: _authors, ...entry }) => entry,
        ),
      };
    },
    'POST /revisions/:id/propose': step(propose),
    'POST /revisions/:id/approve': step(approve),
    'POST /revisions/:id/edit': step(beginEdits),
    'POST /revisions/:id/reject': step(reject),
    'POST /revisions/:id/propose-deletion': step(proposeDeletion),
    'POST /revisions/:id/approve-deletion': step(approveDeletion),
    'POST /revisions/:id/reject-deletion': step(rejectDeletion),
  };
}

function packageView({ siblings }: Revision, head: api.Revision): api.PackageSummary {
  const all = siblings.map(({ stored }) => stored);
  return {
    repository: head.repository,
    package: head.package,
    head,
    drafts: all.filter(({ lifecycle }) => lifecycle === 'Draft').length,
    proposals: all.filter(({ lifecycle }) => lifecycle === 'Proposed').length,
    published: all.filter(({ revision, onBranch }) => revision !== 0 && !onBranch).length,
  };
}
