import { bytesOf, comparePaths, sameFile, textOf, textsOf, VerandaError } from '@veranda/krm';
import { EditConflict, overwrittenInSave, restoreVersion, saveEdits, withoutMergeRecord } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { shownFiles } from '../access/shown-files';
import type { HandlersFor } from '../http/api-router';
import { sendFile } from '../http/send-file';
import { conflictView } from './merge-view';
import { revisionView } from './revision-view';

export function fileHandlers(deps: HeldBackend): HandlersFor<'Files'> {
  return {
    'GET /revisions/:id/files': async ({ params, query, access }) => {
      const revision = await deps.catalog.revision(params.id);
      const { version = revision.stored.version } = query;
      const real = withoutMergeRecord(await revision.files(version));
      const files = [...(await shownFiles(deps, access, revision, real))].sort(([a], [b]) => comparePaths(a, b));
      return {
        version,
        masked: files.filter(([path, file]) => !sameFile(file, real.get(path))).map(([path]) => path),
        files: textsOf(new Map(files)),
        executables: files
          .filter(([, file]) => file.mode === 'executable' && textOf(file) !== undefined)
          .map(([path]) => path),
        binaries: files
          .filter(([, file]) => textOf(file) === undefined)
          .map(([path, file]) => ({ path, size: bytesOf(file).length, mode: file.mode })),
      };
    },
    'GET /revisions/:id/raw': async ({ params, query, access, response }) => {
      const revision = await deps.catalog.revision(params.id);
      const files = await shownFiles(deps, access, revision, await revision.storedFiles(query.version));
      sendFile(response, query.path, files.get(query.path));
    },
    'PATCH /revisions/:id/files': async ({ params, body, actor }) => {
      const saved = await saveEdits(deps, { ...params, ...body, actor }).catch(showConflicts);
      return { ...(await revisionView(deps, saved)), overwritten: await overwrittenInSave(deps, saved, body) };
    },
    'POST /revisions/:id/restore': async ({ params, body, actor }) =>
      revisionView(deps, await restoreVersion(deps, { ...params, version: body.version, actor }, body.to)),
  };
}

function showConflicts(error: unknown): never {
  if (!(error instanceof EditConflict)) throw error;
  const conflicts = error.conflicts.map((conflict) => conflictView(conflict, 'concurrent-edit'));
  throw new VerandaError(error.kind, error.code, error.message, { ...error.details, conflicts });
}
