import { baseNameOf, VerandaError } from '@veranda/krm';
import { unpackArchive } from '@veranda/store/archive';
import { plainFiles, planUpload, replaceFiles, requireKpt } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { shownFiles } from '../access/shown-files';
import { packArchive } from '../archives/pack';
import type { HandlersFor } from '../http/api-router';
import { sendFile } from '../http/send-file';
import { functionCatalog } from '../schemas/function-catalog';
import { knownKinds } from '../schemas/known-kinds';
import { revisionView } from './revision-view';

export function authoringHandlers(deps: HeldBackend): HandlersFor<'Authoring'> {
  return {
    'GET /kinds': async () => ({
      items: (await knownKinds(deps.clusters)).map(({ apiVersion, kind }) => ({ apiVersion, kind })),
    }),
    'GET /schema': async ({ query }) => {
      const known = (await knownKinds(deps.clusters)).find(
        ({ apiVersion, kind }) => apiVersion === query.apiVersion && kind === query.kind,
      );
      if (known) return known.read();
      const message = `There is no schema for ${query.kind} in ${query.apiVersion}. /api/v1/kinds lists those there are.`;
      throw new VerandaError('not-found', 'no-such-kind', message);
    },
    'GET /functions': () => ({ items: functionCatalog() }),
    'GET /revisions/:id/archive': async ({ params, access, response }) => {
      const revision = requireKpt(await deps.catalog.revision(params.id));
      const { package: path, updatedAt } = revision.stored;
      const folder = path === '.' ? revision.repository.settings.name : baseNameOf(path);
      const files = await shownFiles(deps, access, revision, plainFiles(await revision.files()));
      const content = await packArchive(files, folder, new Date(updatedAt));
      sendFile(response, `${revision.id}.tar.gz`, { content, mode: 'regular' });
    },
    'POST /revisions/:id/archive': async ({ params, body: { version, archive }, actor }) => {
      const files = await unpackArchive(Buffer.from(archive, 'base64'));
      const intent = { ...params, version, actor, message: 'Upload an archive' };
      const { revision, overwritten } = await replaceFiles(deps, intent, files);
      return { ...(await revisionView(deps, revision)), overwritten };
    },
    'POST /revisions/:id/archive/preview': async ({ params, body: { version, archive }, actor }) =>
      planUpload(deps, { ...params, version, actor }, await unpackArchive(Buffer.from(archive, 'base64'))),
  };
}
