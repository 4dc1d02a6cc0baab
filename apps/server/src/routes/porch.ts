import { VerandaError } from '@veranda/krm';
import type { Change } from '@veranda/merge';
import { acknowledgeDifferences, awaits, listInPorch, porchResultOf, restoreEdits } from '@veranda/porch';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { revisionView } from './revision-view';

export function porchHandlers(backend: HeldBackend): HandlersFor<'Porch'> {
  const { catalog, porches } = backend;
  return {
    'GET /revisions/:id/porch-result': async ({ params, actor }) => {
      const revision = await catalog.revision(params.id);
      const result = await porchResultOf(backend, revision);
      if (!result)
        throw new VerandaError('not-found', 'not-in-porch', `${revision.label} is no draft or proposal in Porch.`);
      return {
        version: revision.stored.version,
        failure: result.failure ?? null,
        leftToPorch: [...result.leftToPorch],
        differences: result.differences.map((it) => changeView({ ...it, typeChanged: false, place: null } as Change)),
        overwritten: result.overwritten.map(changeView),
        unverified: result.unverified ?? null,
        acknowledgements: result.acknowledgements.map(({ by, at }) => ({ by, at })),
        awaitsYou: awaits(result, actor),
      };
    },
    'POST /revisions/:id/acknowledge': async ({ params, body, actor }) =>
      revisionView(backend, await acknowledgeDifferences(backend, { ...params, ...body, actor })),
    'POST /revisions/:id/restore-edits': async ({ params, body, actor }) =>
      revisionView(backend, await restoreEdits(backend, { ...params, ...body, actor })),
    'GET /clusters/:name/objects': async ({ params, actor }) => {
      const objects = await listInPorch(catalog, await porches.get(params.name), actor);
      return { items: objects.map(({ yaml: _yaml, file: _file, version: _version, ...summary }) => summary) };
    },
  };
}
