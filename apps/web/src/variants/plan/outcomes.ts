import type { BodyOf, ObjectChange, ObjectPlan, PlannedTarget } from '@veranda/api';
import type { Tone } from '../../ui';
import { countOf } from '../../ui/words';

type Action = PlannedTarget['action'] | ObjectPlan['objects'][number]['action'];

/** The gravest first. */
export const ACTIONS: Readonly<Record<Action, { words: string; tally: string; tone: Tone }>> = {
  delete: { words: 'Delete', tally: 'to delete', tone: 'bad' },
  orphan: { words: 'Orphan', tally: 'to orphan', tone: 'warn' },
  change: { words: 'Change', tally: 'to change', tone: 'upstream' },
  create: { words: 'Create', tally: 'to create', tone: 'good' },
  keep: { words: 'Unchanged', tally: 'unchanged', tone: 'neutral' },
};

export function gravestFirst<Entry extends { action: Action }>(entries: readonly Entry[]): Entry[] {
  return Object.keys(ACTIONS).flatMap((kind) => entries.filter(({ action }) => action === kind));
}

/** "1 to delete, 20 to create". */
export function tally(entries: readonly { action: Action }[]): string {
  return Object.entries(ACTIONS)
    .flatMap(([kind, { tally: words }]) => {
      const count = entries.filter(({ action }) => action === kind).length;
      return count > 0 ? `${count.toLocaleString('en')} ${words}` : [];
    })
    .join(', ');
}

export function consequences({ targets }: ObjectPlan): string {
  return targets.length === 0 ? 'No package changes.' : `Packages: ${tally(targets)}.`;
}

export function whyNotApplicable({ problems, objects }: ObjectPlan): string | false {
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  if (errors > 0) return `Fix ${countOf(errors, 'error')} first.`;
  return objects.every(({ action }) => action === 'keep') && 'Everything is so already.';
}

/** Asks for just what was planned: the server refuses if an object has changed since, or more would be deleted. */
export function requestFor(change: ObjectChange, { objects, deletions }: ObjectPlan): BodyOf<'POST /objects'> {
  const versions = Object.fromEntries(objects.map(({ key, version }) => [key, version]));
  return { ...change, versions, confirmDeletions: deletions };
}
