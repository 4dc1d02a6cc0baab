import { type Plan, paddedLineCommentOf } from '@veranda/krm';
import { sameSequence } from '../merge-order';
import { mapSides, winner } from '../sides';
import { mergeComment } from '../text/merge-comment';
import { type Comments, commentsOf, holdsMark, NO_COMMENTS } from './comments';
import type { Outcome } from './settle-field';
import { placesAt, type Spot } from './spot';

const isNone = (comments: Comments): boolean => comments === NO_COMMENTS;

/** A value and its comments are separate things. Gives an outcome's plan the merged comments, whoever's text it has. */
export function withMergedComments(spot: Spot, { plan, chosen, typed }: Outcome): Plan | undefined {
  const { base, upstream, local } = spot.items;
  // A side without the entry, or with only an alias of it, has no say in its comments.
  const silent = base?.entry && upstream?.entry && local?.entry ? undefined : base?.entry;
  const sides = mapSides(spot.items, (item) => commentsOf(item?.entry ?? silent));
  const written = commentsOf(plan?.template);
  if (!typed && [written, sides.base, sides.upstream, sides.local].every(isNone)) return plan;
  const merge = (slot: keyof Comments): readonly string[] => {
    const lines = mapSides(sides, (comments) => comments[slot]);
    // A conflict shows the comment on the value's line, so one choice resolves both.
    if (chosen && slot === 'line') return lines[winner(lines, sameSequence) ?? chosen];
    return mergeComment({ ledger: spot.scope.ledger, topic: spot.topic, slot, places: () => placesAt(spot) }, lines);
  };
  const merged = { above: merge('above'), line: merge('line'), below: merge('below') };
  if (!plan) return undefined;

  const above = [...merged.above, ...(typed?.above ?? [])];
  const lineComment = typed?.line || (merged.line[0] ?? '');
  if (typed) return { ...plan, above, lineComment, below: [...new Set([...merged.below, ...written.below])] };
  const result: { -readonly [K in keyof Plan]: Plan[K] } = { ...plan };
  if (!sameSequence(above, written.above)) result.above = above;
  if (lineComment !== (written.line[0] ?? '') || (result.above && holdsMark(plan.template))) {
    const written = [local, upstream].map((item) => (item?.entry ? paddedLineCommentOf(item.entry) : ''));
    result.lineComment = (lineComment && written.find((padded) => padded.trim() === lineComment)) || lineComment;
  }
  if (!sameSequence(merged.below, written.below)) result.below = merged.below;
  return result;
}
