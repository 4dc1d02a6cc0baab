import type { Ledger, Topic } from '../conflicts/ledger';
import { typedText } from '../conflicts/typed';
import { sameSequence } from '../merge-order';
import type { Place, Sides } from '../model';
import { mapSides, winner } from '../sides';
import { isClean, joinHunks, mergeLines } from './merge-lines';

export interface CommentSpot {
  readonly ledger: Ledger;
  readonly topic: Topic;
  /** Which of a thing's comments this is. Those on a `line` or `separator` must stay one line. */
  readonly slot: 'above' | 'line' | 'below' | 'separator' | 'document';
  readonly places: () => Sides<Place | null>;
}

/** Merges comment lines, given without indentation. Blank lines are layout, and never conflict. */
export function mergeComment(spot: CommentSpot, lines: Sides<readonly string[]>): readonly string[] {
  const exact = winner(lines, sameSequence);
  if (exact) return lines[exact];
  const words = mapSides(lines, (all) => all.filter((line) => line !== '').join('\n'));
  const side = winner(words);
  if (side) return lines[side];
  const hunks = mergeLines(mapSides(lines, (all) => all.map((line) => `${line}\n`).join('')));
  const linesOf = (text: string): string[] => text.split('\n').slice(0, -1);
  if (isClean(hunks)) return linesOf(joinHunks(hunks, 'local'));

  const places = spot.places();
  const verdict = spot.ledger.settle(spot.topic, {
    kind: 'comment',
    detail: spot.slot,
    values: mapSides(words, (text) => text || undefined),
    sides: mapSides(words, (text, name) => ({ present: text !== '', text, place: places[name] })),
    canKeepBoth: words.upstream !== '' && words.local !== '',
    canType: 'text',
  });
  const chosen = 'take' in verdict ? linesOf(joinHunks(hunks, verdict.take)) : asComment(typedText(verdict));
  return spot.slot === 'line' || spot.slot === 'separator' ? [chosen.filter(Boolean).join(' ')] : chosen;
}

function asComment(text: string): string[] {
  if (text.trim() === '') return [];
  const lines = text.trimEnd().split(/\r\n|[\n\r\u0085\u2028\u2029]/);
  return lines.map((line) => line.trim()).map((line) => (line === '' || line.startsWith('#') ? line : `# ${line}`));
}
