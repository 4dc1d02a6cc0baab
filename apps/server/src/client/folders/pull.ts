import { fileFromBytes, type PackageFile, VerandaError } from '@veranda/krm';
import { countOf, someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import { acting, serverCommand } from '../basics/command';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { tell } from '../basics/terminal';
import {
  bringUpToDate,
  type Download,
  filesIn,
  findWorkFolder,
  requireServer,
  STATE_FILE,
  type WorkFolder,
  workFolderAt,
} from './work-folder';

export const pullCommand = (): Command =>
  serverCommand('pull', "write a revision's files to a folder; in such a folder, bring it up to date")
    .argument('[id]', 'the revision')
    .argument('[folder]', 'a new or empty one (default: one named after the revision)')
    .action(acting(pull));

async function pull(
  server: Server,
  _flags: unknown,
  id: string | undefined,
  folder: string | undefined,
): Promise<undefined> {
  const earlier = id === undefined ? currentWorkFolder(server, '.') : workFolderAt(folder ?? id);
  const revision = await server.call('GET /revisions/:id', { params: { id: id ?? earlier?.id ?? '' } });
  const root = earlier?.root ?? folder ?? id ?? '';
  if (earlier ? requireServer(earlier, server).id !== revision.id : filesIn(root).size > 0) {
    const message = `${root} holds ${earlier ? earlier.id : 'files'} already. Name a new folder.`;
    throw new VerandaError('conflict', 'folder-in-use', message);
  }
  const pulled = await download(server, revision);
  const paths = bringUpToDate(root, earlier?.digests ?? new Map(), pulled);
  const { masked } = pulled;
  tell(
    paths.length > 0
      ? `Pulled ${countOf(paths.length, 'file')} of ${revision.id} into ${root}.`
      : `${root} is up to date.`,
  );
  if (masked.length > 0) tell(`You may not see secrets, so ${someOf(masked)} holds stand-ins. Do not deploy them.`);
  if (revision.lifecycle !== 'Draft')
    tell('This is no draft. To save edits, make one, and run `veranda push --to ID`.');
}

export function currentWorkFolder(server: Server, start: string): WorkFolder {
  const folder = findWorkFolder(start);
  if (folder) return requireServer(folder, server);
  const message = `${start === '.' ? 'This folder' : start} was not pulled. Run \`veranda pull ID FOLDER\` first.`;
  throw new VerandaError('not-found', 'no-work-folder', message);
}

export async function download(
  server: Server,
  { id, version }: { readonly id: string; readonly version: string },
): Promise<Download> {
  const asked = server.call('GET /revisions/:id/files', { params: { id }, query: { version } });
  const { files: texts, executables, binaries, masked, unread = [] } = await during('Downloading', asked);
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
  for (const { path, mode } of binaries) {
    if (mode !== 'submodule')
      files.set(path, fileFromBytes(await server.bytes({ params: { id }, query: { path, version } }), mode));
  }
  files.delete(STATE_FILE);
  return { server: server.url, id, version, files, masked };
}
