import type { Spot } from '../fields/spot';
import type { Sides } from '../model';
import { winner } from '../sides';

export function noticeOrder({ scope, topic }: Spot): void {
  scope.ledger.notice(topic, 'Both sides added to this list, and its order may matter. Check the merged order.');
}

/** For an entry that both sides edited. */
export function noticeRename({ scope, topic }: Spot, names: Sides<string | undefined>): void {
  const name = names[winner(names) ?? 'base'];
  if (name === names.base || name === undefined || names.base === undefined) return;
  scope.ledger.notice(topic, `${name} was taken to be the former ${names.base}, and has the edits of both sides.`);
}
