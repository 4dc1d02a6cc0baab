import type { ParsedQueryOf } from '@veranda/api';
import {
  bytesOf,
  CHART_FILE,
  comparePaths,
  folderOf,
  foldersAbove,
  joinPaths,
  KUSTOMIZATION_NAMES,
  relativeTo,
  sameFile,
  textOf,
  textsOf,
  VerandaError,
} from '@veranda/krm';
import { loadFiles, MERGE_RECORD, PACKAGE_LIMITS } from '@veranda/store';
import {
  EditConflict,
  overwrittenInSave,
  type Revision,
  restoreVersion,
  saveEdits,
  withoutMergeRecord,
} from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { shownFiles } from '../access/shown-files';
import type { HandlersFor } from '../http/api-router';
import { sendFile } from '../http/send-file';
import { conflictView } from './merge-view';
import { revisionView } from './revision-view';

export function fileHandlers(deps: HeldBackend): HandlersFor<'Files'> {
  return {
    'GET /revisions/:id/files': async ({ params, query, access }) => {
      const found = await deps.catalog.revision(params.id);
      const { version = found.stored.version } = query;
      const { revision, unread } = await withFilesAsked(found, version, query);
      const real = withoutMergeRecord(await revision.files(version));
      const files = [...(await shownFiles(deps, access, revision, real, { version }))].sort(([a], [b]) =>
        comparePaths(a, b),
      );
      return {
        version,
        masked: files.filter(([path, file]) => !sameFile(file, real.get(path))).map(([path]) => path),
        files: textsOf(new Map(files)),
        unread,
        ignoresAbove: query.ignores === 'true' ? await ignoresAbove(revision, version) : undefined,
        executables: files
          .filter(([, file]) => file.mode === 'executable' && textOf(file) !== undefined)
          .map(([path]) => path),
        binaries: files
          .filter(([, file]) => textOf(file) === undefined)
          .map(([path, file]) => ({ path, size: bytesOf(file).length, mode: file.mode })),
      };
    },
    'GET /revisions/:id/raw': async ({ params, query, access, response }) => {
      const revision = (await deps.catalog.revision(params.id)).including([query.path]);
      const files = await shownFiles(deps, access, revision, await revision.storedFiles(query.version), {
        version: query.version,
      });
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

/** A plain package is sent whole only if that is asked for, and it is within the limits of a package. */
async function withFilesAsked(
  revision: Revision,
  version: string,
  { lazy, path }: ParsedQueryOf<'GET /revisions/:id/files'>,
): Promise<{ revision: Revision; unread?: string[] }> {
  if (!revision.isPlain) return { revision };
  const { own, before } = await revision.surroundings(version);
  const above = (file: string): string[] =>
    ['', ...foldersAbove(file)].flatMap((folder) =>
      [...KUSTOMIZATION_NAMES, CHART_FILE].map((name) => joinPaths(folder, name)),
    );
  if (path !== undefined) return { revision: revision.including([path, ...above(path)]) };
  const all = revision.ownAmong(own.keys(), before).filter((it) => it !== MERGE_RECORD);
  if (lazy !== 'true' && all.length <= PACKAGE_LIMITS.files) return { revision: revision.including(all), unread: [] };
  const sent = new Set(await revision.paths());
  return { revision, unread: all.filter((it) => !sent.has(it)) };
}

async function ignoresAbove(revision: Revision, version: string): Promise<{ text: string; folder: string }[]> {
  const folders =
    revision.folder === '' ? [] : ['', ...foldersAbove(revision.folder)].sort((a, b) => a.length - b.length);
  const paths = folders.map((folder) => joinPaths(folder, '.gitignore'));
  const files = await loadFiles((await revision.surroundings(version)).own, paths);
  return paths.flatMap((path) => {
    const text = textOf(files.get(path));
    return text === undefined ? [] : { text, folder: relativeTo(revision.folder, folderOf(path)) };
  });
}

function showConflicts(error: unknown): never {
  if (!(error instanceof EditConflict)) throw error;
  const conflicts = error.conflicts.map((conflict) => conflictView(conflict, 'concurrent-edit'));
  throw new VerandaError(error.kind, error.code, error.message, { ...error.details, conflicts });
}
