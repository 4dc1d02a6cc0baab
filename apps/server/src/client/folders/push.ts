import { ApiError, type Conflict, type Overwritten } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import type { Command } from 'commander';
import {
  acting,
  EXIT,
  type Exit,
  messageOption,
  type OutputFlags,
  outputOption,
  planOption,
  serverCommand,
} from '../basics/command';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { print, printData, tell } from '../basics/terminal';
import { conflictText } from '../reviews/conflict-text';
import { nextStepOf } from '../reviews/next-step';
import { editsOf, withoutIgnored } from './local-edits';
import { currentWorkFolder, download } from './pull';
import { bringUpToDate, digestsOf, filesIn, type WorkFolder } from './work-folder';

interface PushFlags extends OutputFlags {
  readonly message?: string;
  readonly to?: string;
  readonly keepConflicts?: boolean;
  readonly plan?: boolean;
}

export const pushCommand = (): Command =>
  serverCommand('push', "save a pulled folder's edits to its draft, merged with what others saved since")
    .argument('[folder]', 'it, or one inside it', '.')
    .addOption(messageOption())
    .option('--keep-conflicts', 'save even if the merge has conflicts, and resolve them afterwards')
    .option('--to <id>', 'merge the edits into this other draft, which the folder then follows')
    .addOption(planOption())
    .addOption(outputOption())
    .action(acting(push));

async function push(server: Server, flags: PushFlags, start: string): Promise<Exit> {
  const folder = currentWorkFolder(server, start);
  const present = filesIn(folder.root);
  const files = withoutIgnored(present, folder.digests);
  const edits = editsOf(folder.digests, files);
  const lines = [
    ...edits.moves.map(({ from, to }) => `moved    ${from} → ${to}`),
    ...Object.entries(edits.files).map(
      ([path, text]) => `${text === null ? 'deleted' : folder.digests.has(path) ? 'changed' : 'added  '}  ${path}`,
    ),
  ];
  const ignored = [...present.keys()].filter((path) => !files.has(path));
  if (ignored.length > 0) tell(`Ignored: ${someOf(ignored)}.`);
  if (lines.length === 0 || flags.plan) {
    if (flags.output)
      printData(
        flags.plan ? edits : await server.call('GET /revisions/:id', { params: { id: folder.id } }),
        flags.output,
      );
    else if (lines.length > 0) print(lines.join('\n'));
    if (lines.length === 0) tell('Nothing to push.');
    return EXIT.done;
  }

  const { id, ...from } = await originOf(server, folder, flags.to, Object.keys(edits.files));
  const body = { ...edits, ...from, message: flags.message, keepConflicts: flags.keepConflicts };
  const saved = await during('Saving', server.call('PATCH /revisions/:id/files', { params: { id }, body })).catch(
    explainRefusal,
  );
  if (flags.output) printData(saved, flags.output);
  else print(lines.join('\n'));
  tell(`Saved ${saved.id}.`);
  for (const field of saved.overwritten) tell(overwrittenText(field));

  const updated = bringUpToDate(folder.root, digestsOf(files), await download(server, saved));
  if (updated.length > 0) tell(`The render or others' edits changed ${someOf(updated)}, here too.`);
  return nextStepOf(saved);
}

/** The version that the edits were made on. For another draft, what the edited files held before stands in for it. */
async function originOf(
  server: Server,
  folder: WorkFolder,
  to: string | undefined,
  paths: readonly string[],
): Promise<{ id: string; version: string; base?: Record<string, string | null> }> {
  if (to === undefined) return { id: folder.id, version: folder.version };
  const { id, version } = await server.call('GET /revisions/:id', { params: { id: to } });
  const hidden = paths.filter((path) => folder.masked.includes(path));
  if (hidden.length > 0) {
    const message = `Nothing was pushed, since ${someOf(hidden)} holds stand-ins for secrets. Pull ${id}, and edit it there.`;
    throw new VerandaError('forbidden', 'masked', message);
  }
  return { id, version, base: Object.fromEntries(paths.map((path) => [path, folder.texts.get(path) ?? null])) };
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof ApiError) || ![404, 409].includes(error.document.status)) throw error;
  const { code, detail, conflicts = [] } = error.document;
  const remedy =
    code === 'edit-conflict'
      ? 'Push with --keep-conflicts, and then run `veranda resolve`.'
      : 'Your edits are still in the folder. `veranda push --to ID` takes them to another draft.';
  const labels = { base: 'as pulled', upstream: 'as saved meanwhile', local: 'yours' };
  const listed = (conflicts as Conflict[]).map((conflict) => `\n${conflictText(conflict, labels)}\n`);
  throw new VerandaError('conflict', code, [detail, ...listed, remedy].join('\n'));
}

function overwrittenText({ file, resource, field, function: name, sources }: Overwritten): string {
  const inputs = sources.map(({ name, place }) => (place ? `${name} in ${place.file}:${place.line}` : name));
  const remedy = inputs.length > 0 ? ` Change ${inputs.join(', ')} instead.` : '';
  return `${file}: ${name ?? 'The render'} overwrote your edit of ${[resource, field].filter(Boolean).join(' ')}.${remedy}`;
}
