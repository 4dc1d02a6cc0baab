import { getField, type Plan, parseDocument, writeDocument } from '@veranda/krm';
import { isSecret } from '../conflicts/wording';
import type { Item } from '../fields/item';
import { planOf } from '../fields/plans';
import { type Outcome, settleField } from '../fields/settle-field';
import { keyAt, type Spot, valuesAt } from '../fields/spot';
import { type Attempt, innermost, settleUnit } from '../fields/units';
import type { Conflict, Hunk, Sides } from '../model';
import { EDITORS, type Editor, mapSides } from '../sides';
import { exactLines, isClean, joinHunks, mergeLines } from '../text/merge-lines';
import { mergeProperties } from '../text/merge-properties';
import { disputedKeys, withRepeatedKeys } from '../text/repeated-keys';
import { embeddedMerge, isData } from './embedded-data';
import { mergeImage } from './images';

/** Merges a string that both sides changed by its parts. Undefined if it has none. */
export function mergeString(spot: Spot): Outcome | undefined {
  const { base = '', upstream, local } = valuesAt(spot);
  if (typeof base !== 'string' || typeof upstream !== 'string' || typeof local !== 'string') return undefined;
  const texts = { base, upstream, local };
  const hasLines = Object.values(texts).some((text) => text.includes('\n'));
  if (spot.scope.ledger.isCoarse)
    return hasLines ? settleLines(spot, mergeLines(texts), { canKeepBoth: true }) : undefined;

  const embedded = embeddedMerge(spot, texts);
  if (embedded && hasLines) return mergeFile(spot, texts, embedded);
  if (embedded) return settleUnit(spot, (choice) => embedded(choice === 'both' ? 'local' : choice));
  if (!hasLines) return asImage(spot, texts) ?? asWrappedText(spot);
  const byKey = mergeProperties(texts, keyAt(spot));
  if (byKey) return settleKeys(spot, byKey);
  const hunks = mergeLines(texts);
  if (!isClean(hunks)) return asWrappedText(spot) ?? settleLines(spot, hunks, { canKeepBoth: true });
  return settleKeys(spot, withRepeatedKeys(hunks, texts) ?? hunks);
}

function settleKeys(spot: Spot, hunks: readonly Hunk[]): Outcome {
  const keys = isSecret(spot.topic) ? [] : disputedKeys(hunks).slice(0, 5);
  return settleLines(spot, hunks, keys.length > 0 ? { reason: `They disagree on \`${keys.join('`, `')}\`` } : {});
}

function mergeFile(spot: Spot, texts: Sides<string>, mergeFor: (prefer: Editor) => Attempt): Outcome {
  const { plan, conflicts, notices } = mergeFor('local');
  for (const { message } of notices) spot.scope.ledger.notice(spot.topic, message);
  if (conflicts.length === 0) return { plan };
  // The two outcomes differ only where the keys clash.
  const outcomes = { ...texts, upstream: String(mergeFor('upstream').plan?.value), local: String(plan?.value) };
  const lines = mergeLines(outcomes);
  const hunks =
    !isClean(lines) && EDITORS.every((side) => joinHunks(lines, side) === outcomes[side]) ? lines : [outcomes];
  const isText = conflicts.every(({ kind }) => kind === 'text' || kind === 'comment');
  return settleLines(spot, hunks.flatMap(withoutAgreedEnds), {
    canKeepBoth: isText && isData(joinHunks(hunks, 'both')),
    clashes: innermost(conflicts),
  });
}

/** Lines on which both sides agree, at either end of a hunk, are not in dispute. */
function withoutAgreedEnds(hunk: Hunk): Hunk[] {
  if ('merged' in hunk) return [hunk];
  const lines = mapSides(hunk, exactLines);
  const most = Math.min(lines.upstream.length, lines.local.length);
  let [head, tail] = [0, 0];
  while (head < most && lines.upstream[head] === lines.local[head]) head++;
  while (head + tail < most && lines.upstream.at(-1 - tail) === lines.local.at(-1 - tail)) tail++;
  const agreed = (some: string[]): Hunk[] => (some.length > 0 ? [{ merged: some.join('') }] : []);
  return [
    ...agreed(lines.local.slice(0, head)),
    mapSides(lines, (all) => all.slice(head, Math.max(head, all.length - tail)).join('')),
    ...agreed(lines.local.slice(lines.local.length - tail)),
  ];
}

function settleLines(
  spot: Spot,
  hunks: readonly Hunk[],
  details: Partial<Pick<Conflict, 'canKeepBoth' | 'clashes' | 'reason'>>,
): Outcome {
  const planFor = (choice: Editor | 'both'): Plan => ({
    ...planOf(spot.items[choice === 'both' ? 'local' : choice] as Item),
    value: joinHunks(hunks, choice),
  });
  if (isClean(hunks)) return { plan: planFor('local') };
  return settleField(spot, { kind: 'text', hunks, planFor, ...details });
}

function asImage(spot: Spot, texts: Sides<string>): Outcome | undefined {
  // An address with a password can look like an image.
  if (isSecret(spot.topic)) return undefined;
  const key = keyAt(spot);
  // A variable's name says what its value is, and a flag's what follows it.
  const label = key === 'value' ? getField(spot.parent?.items.local?.value, 'name') : key || spot.topic.path.at(-1);
  const value = mergeImage(JSON.stringify(label ?? ''), texts);
  if (value === undefined) return undefined;
  const message = `Each side changed a part of this image, which gives ${value}. Check that it exists.`;
  spot.scope.ledger.notice(spot.topic, message);
  return { plan: { ...planOf(spot.items.local as Item), value } };
}

/** A long string that is folded over several lines merges by those, as it would in git. */
function asWrappedText({ items }: Spot): Outcome | undefined {
  const { base, upstream, local } = items;
  if (!base?.entry || !upstream?.entry || !local?.entry) return undefined;
  const isFolded = [base.entry, upstream.entry, local.entry].every(
    ({ node, text }) =>
      node.kind === 'scalar' && node.style !== 'literal' && text.slice(node.start, node.end).includes('\n'),
  );
  if (!isFolded || local.entry.inFlow) return undefined;
  const hunks = mergeLines(mapSides({ base, upstream, local }, written));
  const { root } = parseDocument(joinHunks(hunks, 'local'));
  const entry = root && 'entries' in root.node ? root.node.entries[0] : undefined;
  if (!isClean(hunks) || typeof entry?.node.value !== 'string') return undefined;
  return { plan: { key: local.key, value: entry.node.value, template: entry } };
}

/** As the only entry of a document. */
function written(item: Item): string {
  const child = { ...planOf(item), above: [], below: [] };
  return writeDocument({ value: item.key === undefined ? [item.value] : { [item.key]: item.value }, children: [child] })
    .text;
}
