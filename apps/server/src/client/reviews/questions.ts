import type { Conflict, MergeReport, Resolution } from '@veranda/api';
import { groupBy, VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import { Progress } from '../basics/progress';
import type { Server } from '../basics/server';
import { ask, canAsk, tell } from '../basics/terminal';
import type { Chosen } from './choose';
import { conflictText, type SideLabels } from './conflict-text';

/** One question, with each draft that asks it. */
export interface Question {
  /** What `--conflict` takes. */
  readonly name: string;
  readonly conflict: Conflict;
  readonly labels: SideLabels;
  readonly kind: MergeReport['kind'];
  /** Each with the number of its conflicts that wait in further merges. */
  readonly revisions: readonly (Chosen & { readonly waiting: number })[];
}

export interface Answer {
  readonly question: Question;
  readonly resolution: Resolution;
}

export async function questionsIn(server: Server, chosen: readonly Chosen[]): Promise<Question[]> {
  const isMany = chosen.length > 1;
  const drafts = isMany ? (await server.call('GET /drafts')).items : [];
  const clean = new Set(drafts.filter(({ hasConflicts }) => !hasConflicts).map(({ revision }) => revision.id));
  const asked = chosen.filter(({ id }) => !clean.has(id));
  const found: Question[] = [];
  const progress = new Progress();
  for (const [done, revision] of asked.entries()) {
    if (isMany) progress.show('Reading conflicts', { done, total: asked.length });
    const { items, labels, version, kind, waiting } = await server.call('GET /revisions/:id/conflicts', {
      params: { id: revision.id },
    });
    for (const conflict of items) {
      const name = (isMany ? conflict.signature : conflict.id).slice(0, 12);
      if (labels && !conflict.resolution)
        found.push({ name, conflict, labels, revisions: [{ ...revision, version, waiting }], kind });
    }
  }
  progress.end();
  return [...groupBy(found, ({ conflict }) => (isMany ? conflict.signature : conflict.id)).values()]
    .map((same) => ({ ...(same[0] as Question), revisions: same.flatMap(({ revisions }) => revisions) }))
    .sort((a, b) => b.revisions.length - a.revisions.length);
}

/** How many conflicts are not listed until these are resolved. A promotion has a merge for each target. */
export function waitingBehind(questions: readonly Question[]): number {
  const counts = new Map(questions.flatMap(({ revisions }) => revisions.map(({ id, waiting }) => [id, waiting])));
  return [...counts.values()].reduce((sum, count) => sum + count, 0);
}

export function questionText({ name, conflict, labels, revisions }: Question): string {
  return `${conflictText(conflict, labels, name)}\n  In ${someOf(
    revisions.map(({ id }) => id),
    3,
  )}`;
}

export function named(open: readonly Question[], name: string): Question {
  const [found, another] = open.filter((it) => name !== '' && (it.name.startsWith(name) || it.conflict.id === name));
  if (found && !another) return found;
  const message = `${found ? 'Several open conflicts begin' : 'No open conflict begins'} with "${name}". \`veranda conflicts\` lists them.`;
  throw new VerandaError('not-found', 'no-such-conflict', message);
}

export async function askAbout(questions: readonly Question[]): Promise<Answer[]> {
  if (questions.length > 0 && !canAsk())
    throw new VerandaError('invalid', 'none-chosen', 'There is no terminal to ask. Give --take or --value.');
  const answers: Answer[] = [];
  for (const question of questions) {
    const { canKeepBoth, canType } = question.conflict;
    const choices = [
      'local',
      'upstream',
      ...(canKeepBoth ? ['both'] : []),
      ...(canType === 'yaml' ? ['type'] : []),
      'skip',
    ];
    tell(`\n${questionText(question)}`);
    let choice: string | undefined;
    while (choice === undefined) {
      const word = (await ask(`${choices.map((it) => `[${it.charAt(0)}]${it.slice(1)}`).join(', ')}?`)) || 'skip';
      choice = choices.find((it) => it.startsWith(word.toLowerCase()));
    }
    const typed = choice === 'type' ? await ask('The value, in YAML:') : '';
    if (typed) answers.push({ question, resolution: { yaml: typed } });
    else if (choice === 'local' || choice === 'upstream' || choice === 'both')
      answers.push({ question, resolution: { take: choice } });
  }
  return answers;
}
