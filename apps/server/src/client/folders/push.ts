import { ApiError, type Conflict, type Overwritten, type Revision } from '@veranda/api';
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
import { latestRevisions } from '../basics/latest';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { print, printData, tell } from '../basics/terminal';
import { conflictText } from '../reviews/conflict-text';
import { nextStepOf } from '../reviews/next-step';
import { checkText } from '../reviews/review-text';
import { deliver, isRefusal } from './deliver';
import { fateOf } from './fate';
import { withoutIgnored } from './ignored';
import { type Edits, editsOf } from './local-edits';
import {
  currentWorkFolder,
  differing,
  filesIn,
  type KnownFiles,
  knownOf,
  overlaid,
  type Sending,
  type WorkFolder,
} from './work-folder';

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
  const found = currentWorkFolder(server, start);
  const settled = flags.plan ? found : await settle(server, found);
  const { isMoving, onto } = await destinationOf(server, settled, flags.to);
  const folder = isMoving ? await leaving(server, settled) : settled;
  const now = editedFiles(folder);
  const edits = editsOf(folder.known, now);
  const changes = changesIn(edits, folder.known);
  const lines = changes.map(({ change, path }) => `${change.padEnd(9)}${path}`);
  if (lines.length === 0) tell('Nothing to push.');
  if (flags.plan) {
    if (flags.output) printData({ items: changes }, flags.output);
    else if (lines.length > 0) print(lines.join('\n'));
    return EXIT.done;
  }
  if (lines.length === 0)
    return reportIdle(await server.call('GET /revisions/:id', { params: { id: folder.id } }), folder, flags);

  const sending: Sending = {
    ...saveOf(folder, edits, onto, flags),
    files: differing(settled.known, now).map((path) => [path, now.get(path) ?? null]),
    beforePush: [
      ...differing(folder.known, now).map((path) => [path, folder.known.get(path) ?? null] as const),
      ...folder.beforePush,
    ],
  };
  const { saved, written } = await deliver(server, settled, sending).catch((error: unknown) =>
    explainRefusal(server, sending.id, error),
  );
  if (flags.output) printData(saved, flags.output);
  else print(lines.join('\n'));
  tell(`Saved ${saved.id}.`);
  if (written.length > 0) tell(`The render or others' edits changed ${someOf(written)}, here too.`);
  for (const field of saved.overwritten) tell(overwrittenText(field));
  if (saved.hasConflicts) return nextStepOf(saved);
  const checks = await during('Checking', server.call('GET /revisions/:id/checks', { params: { id: saved.id } }));
  for (const check of checks.items.filter(({ passed }) => !passed)) tell(checkText(check));
  return saved.overwritten.length > 0 ? EXIT.pending : EXIT.done;
}

/** Finishes a push that was cut off, so that what the draft holds is known again. */
async function settle(server: Server, folder: WorkFolder): Promise<WorkFolder> {
  if (!folder.sending) return folder;
  tell('Finishing the last push, which got no answer.');
  return deliver(server, folder, folder.sending).then(
    (delivered) => delivered.folder,
    (error: unknown) => (isRefusal(error) ? { ...folder, sending: undefined } : Promise.reject(error)),
  );
}

/** `onto` is set if the edits go into a version that does not descend from the folder's. */
async function destinationOf(
  server: Server,
  folder: WorkFolder,
  to: string | undefined,
): Promise<{ isMoving: boolean; onto?: Revision }> {
  // If it is gone, the save says so.
  const [revision] = await latestRevisions(server, [to ?? folder.id]).catch((error: unknown) =>
    to === undefined && isRefusal(error) ? [] : Promise.reject(error),
  );
  const fate = revision?.id === folder.id ? await fateOf(server, folder) : 'replaced';
  const isMoving = to !== undefined && fate === 'replaced';
  return { isMoving, ...(revision && (isMoving || fate === 'rewritten') && { onto: revision }) };
}

/** For another draft, what was pushed counts as an edit again, unless it has been published. */
async function leaving(server: Server, folder: WorkFolder): Promise<WorkFolder> {
  const isPublished = await server.call('GET /revisions/:id', { params: { id: folder.id } }).then(
    ({ lifecycle }) => lifecycle === 'Published',
    (error: unknown) => (error instanceof ApiError && error.document.status === 404 ? false : Promise.reject(error)),
  );
  if (isPublished) return { ...folder, beforePush: new Map() };
  return { ...folder, known: overlaid(folder.known, folder.beforePush) };
}

function editedFiles(folder: WorkFolder): KnownFiles {
  const present = filesIn(folder.root);
  const files = withoutIgnored(present, folder);
  const ignored = [...present.keys()].filter((path) => !files.has(path));
  if (ignored.length > 0) tell(`Ignored: ${someOf(ignored)}.`);
  return knownOf(files);
}

function changesIn({ moves, files }: Edits, known: KnownFiles): { change: string; path: string }[] {
  return [
    ...moves.map(({ from, to }) => ({ change: 'moved', path: `${from} → ${to}` })),
    ...Object.entries(files).map(([path, text]) => ({
      change: text === null ? 'deleted' : known.has(path) ? 'changed' : 'added',
      path,
    })),
  ];
}

/** Where the version does not hold what an edit began from, that goes along as its base. */
function saveOf(
  folder: WorkFolder,
  edits: Edits,
  onto: Revision | undefined,
  { message, keepConflicts }: PushFlags,
): Pick<Sending, 'id' | 'body'> {
  const { id, version } = onto ?? folder;
  const paths = Object.keys(edits.files);
  const hidden = paths.filter((path) => folder.masked.includes(path));
  if (hidden.length > 0) {
    const text = `Nothing was pushed, since ${someOf(hidden)} holds stand-ins for secrets. Pull a draft that you may edit.`;
    throw new VerandaError('forbidden', 'masked', text);
  }
  const based = onto ? paths : paths.filter((path) => folder.behind.includes(path));
  const base =
    based.length > 0
      ? Object.fromEntries(based.map((path) => [path, folder.known.get(path)?.text ?? null]))
      : undefined;
  return { id, body: { ...edits, version, base, message, keepConflicts } };
}

function reportIdle(revision: Revision, folder: WorkFolder, { output }: OutputFlags): Exit {
  if (output) printData(revision, output);
  if (revision.version !== folder.version) tell(`${revision.id} has changed since. \`veranda pull\` brings that here.`);
  return nextStepOf(revision);
}

async function explainRefusal(server: Server, id: string, error: unknown): Promise<never> {
  if (!isRefusal(error) || ![404, 409].includes(error.document.status)) throw error;
  const { code, detail, conflicts } = error.document;
  if (code === 'edit-conflict') {
    const labels = { base: 'before your edit', upstream: 'in the draft', local: 'yours' };
    const listed = (conflicts as Conflict[]).map((conflict) => conflictText(conflict, labels));
    const remedy = 'Push with --keep-conflicts, and then run `veranda resolve`.';
    throw new VerandaError(
      'conflict',
      code,
      [`Nothing was saved, since your edits clash with what ${id} holds.`, ...listed, remedy].join('\n\n'),
    );
  }
  const revision = await server.call('GET /revisions/:id', { params: { id } }).catch(() => undefined);
  const remedy =
    revision?.lifecycle === 'Proposed'
      ? `\`veranda reject ${id}\` makes it a draft again.`
      : '`veranda push --to ID` takes them to another draft.';
  throw new VerandaError('conflict', code, `${detail}\nYour edits are still in the folder. ${remedy}`);
}

function overwrittenText({ file, resource, field, function: name, sources }: Overwritten): string {
  const inputs = sources.map(({ name, place }) => (place ? `${name} in ${place.file}:${place.line}` : name));
  const remedy = inputs.length > 0 ? ` Change ${inputs.join(', ')} instead.` : '';
  return `${file}: ${name ?? 'The render'} overwrote your edit of ${[resource, field].filter(Boolean).join(' ')}.${remedy}`;
}
