import type { Resolution } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import { countOf } from '@veranda/workflow';
import { type Command, Option } from 'commander';
import { acting, collect, EXIT, type Exit, nothingToDo, type OutputFlags, outputOption } from '../basics/command';
import { readText } from '../basics/read-text';
import type { Server } from '../basics/server';
import { print, printData, tell } from '../basics/terminal';
import { followJob } from '../rollouts/jobs';
import { type ChoiceFlags, type Chosen, choose, choosingCommand } from './choose';
import { type PatchConflict, patchConflictsIn, patchConflictText, repairPatch, withoutFiles } from './patch-conflicts';
import { type Answer, askAbout, named, type Question, questionsIn, questionText, waitingBehind } from './questions';

interface ResolveFlags extends ChoiceFlags, OutputFlags {
  readonly conflict?: readonly string[];
  readonly all?: boolean;
  readonly take?: 'local' | 'upstream' | 'both';
  readonly remedy?: Extract<Resolution, { take: unknown }>['remedy'];
  readonly value?: string;
  readonly valueFile?: string;
  readonly repair?: string;
}

const REMEDIES = ['setter', 'unmark', 'exclude', 'list', 'revert', 'drop'];

export const conflictCommands = (): Command[] => [
  choosingCommand('conflicts', 'list the open conflicts of drafts, each distinct one once')
    .addOption(outputOption())
    .action(acting(list)),
  choosingCommand('resolve', 'resolve them; with no choice given, it asks about each')
    .option('-c, --conflict <name>', 'which one, as `veranda conflicts` names it', collect)
    .addOption(new Option('--all', 'all of them').conflicts('conflict'))
    .addOption(new Option('--take <side>', 'the side to keep').choices(['local', 'upstream', 'both']))
    .addOption(
      new Option('--remedy <name>', 'with --take: how to keep a value that would be overwritten')
        .choices(REMEDIES)
        .conflicts(['value', 'valueFile']),
    )
    .addOption(new Option('--value <yaml>', 'a result of your own').conflicts('take'))
    .addOption(new Option('--value-file <file>', 'the same from a file, or - for stdin').conflicts(['take', 'value']))
    .addOption(
      new Option('--repair <name>', 'for a patch: one of the repairs that are listed').conflicts([
        'take',
        'value',
        'valueFile',
        'all',
      ]),
    )
    .addOption(outputOption())
    .action(acting(resolve)),
];

async function list(server: Server, flags: ChoiceFlags & OutputFlags, ids: string[]): Promise<undefined> {
  const { questions, patches } = await openIn(server, await choose(server, ids, flags, 'Draft'));
  const items = questions.map((it) => ({ ...it, revisions: it.revisions.map(({ id }) => id) }));
  const texts = [...questions.map(questionText), ...patches.map(patchConflictText)];
  const waiting = waitingBehind(questions);
  if (flags.output) printData({ items, waiting, patches: patches.map(withoutFiles) }, flags.output);
  else if (texts.length > 0) print(texts.join('\n\n'));
  else tell('No conflict is open.');
  if (waiting > 0) tell(`After these: ${countOf(waiting, 'more conflict')}.`);
}

async function resolve(server: Server, flags: ResolveFlags, ids: string[]): Promise<Exit> {
  const chosen = await choose(server, ids, flags, 'Draft');
  const exit = await (flags.repair === undefined
    ? answer(server, chosen, flags)
    : repair(server, chosen, flags.repair, flags));
  // A choice can bring a new conflict: the render may overwrite it, or a patch no longer apply.
  const { questions, patches } = await openIn(server, chosen);
  for (const patch of patches) tell(patchConflictText(patch));
  const left = questions.length + waitingBehind(questions) + patches.length;
  tell(left > 0 ? `Still open: ${countOf(left, 'conflict')}.` : 'No conflict is open.');
  return exit === EXIT.done && left > 0 && !flags.conflict ? EXIT.pending : exit;
}

async function answer(server: Server, chosen: readonly Chosen[], flags: ResolveFlags): Promise<Exit> {
  const open = await questionsIn(server, chosen);
  const answers = await answersTo(flags.conflict?.map((name) => named(open, name)) ?? open, flags);
  if (answers.length === 0) return nothingToDo('Nothing was resolved.', flags);
  const exit = await send(server, answers, chosen.length > 1, flags);
  if (exit !== EXIT.done || !flags.all || flags.output || waitingBehind(open) === 0) return exit;
  // In another kind of merge, the sides are others.
  const next = await questionsIn(server, chosen);
  const isAlike = next.length > 0 && new Set([...open, ...next].map(({ kind }) => kind)).size === 1;
  return isAlike && waitingBehind(next) < waitingBehind(open) ? answer(server, chosen, flags) : exit;
}

async function repair(
  server: Server,
  chosen: readonly Chosen[],
  name: string,
  { conflict, output }: ResolveFlags,
): Promise<Exit> {
  const { patches } = await openIn(server, chosen);
  const saved = await repairPatch(
    server,
    patches.filter(({ id }) => conflict?.includes(id) ?? true),
    name,
  );
  if (output) printData(saved, output);
  else print(`${saved.id}: 1 patch repaired`);
  return EXIT.done;
}

/** A draft's patches are judged once its merge is done. */
async function openIn(
  server: Server,
  chosen: readonly Chosen[],
): Promise<{ questions: Question[]; patches: PatchConflict[] }> {
  const questions = await questionsIn(server, chosen);
  const merging = new Set(questions.flatMap(({ revisions }) => revisions.map(({ id }) => id)));
  return {
    questions,
    patches: await patchConflictsIn(
      server,
      chosen.filter(({ id }) => !merging.has(id)),
    ),
  };
}

async function answersTo(questions: readonly Question[], flags: ResolveFlags): Promise<Answer[]> {
  const typed = flags.valueFile === undefined ? flags.value : await readText(flags.valueFile);
  if (flags.take === undefined && typed === undefined) return askAbout(questions);
  if (questions.length > 1 && !flags.conflict && !flags.all) {
    const message = `${countOf(questions.length, 'conflict')} are open. Name one with --conflict, or add --all.`;
    throw new VerandaError('invalid', 'none-chosen', message);
  }
  return questions.map((question) => ({
    question,
    resolution: flags.take
      ? { take: flags.take, remedy: question.conflict.overwrite && flags.remedy }
      : typedFor(question, typed ?? ''),
  }));
}

function typedFor({ conflict }: Question, typed: string): Resolution {
  return conflict.canType === 'text' ? { text: typed } : { yaml: typed };
}

async function send(
  server: Server,
  answers: readonly Answer[],
  isMany: boolean,
  { output }: OutputFlags,
): Promise<Exit> {
  const revisions = answers.flatMap(({ question }) => question.revisions);
  if (isMany) {
    const decisions = answers.map(({ question, resolution }) => ({
      signature: question.conflict.signature,
      resolution,
    }));
    const ids = [...new Set(revisions.map(({ id }) => id))].map((id) => ({ id }));
    const job = await server.call('POST /jobs', { body: { action: 'resolve', revisions: ids, decisions } });
    return followJob(server, job, { output, wait: true });
  }
  const { id, version } = revisions[0] as Chosen;
  const resolutions = answers.map(({ question, resolution }) => ({ id: question.conflict.id, ...resolution }));
  const saved = await server.call('POST /revisions/:id/resolutions', {
    params: { id },
    body: { version, resolutions },
  });
  if (output) printData(saved, output);
  else print(`${id}: ${countOf(answers.length, 'conflict')} resolved`);
  return EXIT.done;
}
