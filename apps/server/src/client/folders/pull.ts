import type { Revision } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { countOf, someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import { acting, serverCommand } from '../basics/command';
import { latestRevisions } from '../basics/latest';
import type { Server } from '../basics/server';
import { tell } from '../basics/terminal';
import { bringUpToDate, download } from './download';
import { fateOf } from './fate';
import { currentWorkFolder, filesIn, findWorkFolder, requireServer, requireSettled, workFolderAt } from './work-folder';

interface PullFlags {
  readonly force?: boolean;
}

export const pullCommand = (): Command =>
  serverCommand('pull', "write a revision's files to a folder; in such a folder, bring it up to date")
    .argument('[id]', 'the revision')
    .argument('[folder]', 'a new or empty one (default: one named after the revision)')
    .option('--force', "give up the edits to the revision's files; new files stay")
    .action(acting(pull));

async function pull(
  server: Server,
  { force }: PullFlags,
  given: string | undefined,
  path: string | undefined,
): Promise<undefined> {
  const isHere = given === undefined || (path === undefined && findWorkFolder('.')?.id === given);
  const earlier = isHere ? currentWorkFolder(server, '.') : workFolderAt(path ?? given);
  const [revision] = (await latestRevisions(server, [given ?? earlier?.id ?? ''])) as [Revision];
  const root = earlier?.root ?? path ?? given ?? '';
  if (earlier ? requireServer(earlier, server).id !== revision.id : filesIn(root).size > 0) {
    const message = `${root} holds ${earlier ? earlier.id : 'files'} already. Name a new folder.`;
    throw new VerandaError('conflict', 'folder-in-use', message);
  }
  const isSameDraft =
    earlier !== undefined && revision.lifecycle !== 'Published' && (await fateOf(server, earlier)) !== 'replaced';
  if (
    earlier &&
    !force &&
    requireSettled(earlier).beforePush.size > 0 &&
    !isSameDraft &&
    revision.lifecycle !== 'Published'
  ) {
    const message = `The draft that you pushed to is gone, and another has its name. \`veranda push --to ${revision.id}\` takes your edits there, and --force gives them up.`;
    throw new VerandaError('conflict', 'other-draft', message);
  }
  const folder = { root, known: earlier?.known ?? new Map(), beforePush: isSameDraft ? earlier.beforePush : new Map() };
  const pulled = await download(server, revision);
  const { written } = bringUpToDate(folder, pulled, force ? 'overwrite' : 'refuse');
  tell(
    written.length > 0
      ? `Pulled ${countOf(written.length, 'file')} of ${revision.id} into ${root}.`
      : `${revision.id} has nothing new.`,
  );
  if (pulled.masked.length > 0)
    tell(`You may not see secrets, so ${someOf(pulled.masked)} holds stand-ins. Do not deploy them.`);
  if (revision.lifecycle === 'Published')
    tell('This is no draft. To save edits, make one, and run `veranda push --to ID`.');
}
