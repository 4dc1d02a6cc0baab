import type { Choice, Conflict, Resolution } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import { findAfter } from '../stepping';

export type Scope = 'resource' | 'file';

/** By file and then by resource, as the list shows them, so that "next" is the row below. */
export function inListOrder(items: readonly Conflict[]): Conflict[] {
  const files = [...groupBy(items, ({ file }) => file).values()];
  return files.flatMap((ofFile) => [...groupBy(ofFile, ({ resource }) => resource).values()].flat());
}

/** Null for a choice to reopen. */
export function resolutionOf({ id: _id, ...choice }: Choice): Resolution | null {
  return 'reopen' in choice ? null : (choice as Resolution);
}

/** The conflicts as they will be once the server has these choices. */
export function withChoices(items: readonly Conflict[], choices: readonly Choice[]): Conflict[] {
  const chosen = new Map(choices.map((choice) => [choice.id, resolutionOf(choice)]));
  return items.map((item) =>
    chosen.has(item.id) ? { ...item, resolution: chosen.get(item.id) ?? null, held: undefined } : item,
  );
}

/** The first open conflict after one, going round to the start. */
export function nextOpen(items: readonly Conflict[], after?: string): Conflict | undefined {
  const position = items.findIndex(({ id }) => id === after);
  return findAfter(items, position, ({ resolution }) => !resolution);
}

/** A choice for many leaves alone those that were resolved one by one. */
export function openIn(items: readonly Conflict[], like: Conflict, scope: Scope): Conflict[] {
  return items.filter(
    ({ file, resource, resolution }) =>
      !resolution && file === like.file && (scope === 'file' || resource === like.resource),
  );
}
