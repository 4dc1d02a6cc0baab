import { type Files, fileFromBytes, type PackageFile, VerandaError } from '@veranda/krm';
import { writeFolder } from '@veranda/store/folder';
import { beginningOf, someOf } from '@veranda/workflow';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { differing, differs, filesIn, knownOf, overlaid, remember, type WorkFolder, withoutState } from './work-folder';

/** One version of a revision, as a server gave it. */
export interface Download extends Pick<WorkFolder, 'server' | 'id' | 'version' | 'began' | 'masked' | 'ignoresAbove'> {
  readonly files: Files;
}

export async function download(server: Server, { id, version }: Pick<Download, 'id' | 'version'>): Promise<Download> {
  const params = { id };
  const asked = server.call('GET /revisions/:id/files', { params, query: { version, ignores: 'true' } });
  const {
    files: texts,
    executables,
    binaries,
    masked,
    unread = [],
    ignoresAbove = [],
  } = await during('Downloading', asked);
  if (unread.length > 0) {
    const message = `${id} has more files than a package may. A draft of it is an ordinary branch, so edit it with git.`;
    throw new VerandaError('too-large', 'too-many-files', message);
  }
  const runs = new Set(executables);
  const files = new Map<string, PackageFile>(
    Object.entries(texts).map(([path, content]) => [
      path,
      { content, mode: runs.has(path) ? 'executable' : 'regular' },
    ]),
  );
  for (const { path, mode } of binaries.filter((it) => it.mode !== 'submodule'))
    files.set(path, fileFromBytes(await server.bytes({ params, query: { path, version } }), mode));
  const began = beginningOf((await server.call('GET /revisions/:id/history', { params })).items);
  return { server: server.url, id, version, began, masked, ignoresAbove, files: withoutState(files) };
}

/**
 * Writes what a download has changed since the folder's version, and gives those paths. Edits to other files stay.
 * `onEdit` says what becomes of a file that both have changed.
 */
export function bringUpToDate(
  { root, known, beforePush }: Pick<WorkFolder, 'root' | 'known' | 'beforePush'>,
  { files: incoming, ...from }: Download,
  onEdit: 'refuse' | 'keep' | 'overwrite',
): { folder: WorkFolder; written: string[] } {
  const present = filesIn(root);
  const [own, theirs] = [knownOf(present), knownOf(incoming)];
  const isWanted = (path: string): boolean =>
    (onEdit === 'overwrite' && theirs.has(path)) || differs(path, known, theirs);
  const paths = differing(own, theirs).filter(isWanted);
  const behind = onEdit === 'overwrite' ? [] : paths.filter((path) => differs(path, own, known));
  if (behind.length > 0 && onEdit === 'refuse') {
    const message = `Both you and the server have changed ${someOf(behind)}, so the folder stays as it is. Run \`veranda push\`, which merges, or give up your edits with --force.`;
    throw new VerandaError('conflict', 'unpushed-edits', message);
  }
  const kept = new Map(behind.map((path) => [path, known.get(path) ?? null]));
  const written = paths.filter((path) => !kept.has(path));
  const files = new Map(present);
  for (const path of written) {
    const file = incoming.get(path);
    if (file) files.set(path, file);
    else files.delete(path);
  }
  writeFolder(root, files, present);
  return { written, folder: remember({ ...from, root, known: overlaid(theirs, kept), behind, beforePush }) };
}
