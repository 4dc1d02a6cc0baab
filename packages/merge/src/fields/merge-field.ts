import { isCollection, isJsonDocument, isMap, isScalar, type Plan, sameValue } from '@veranda/krm';
import { mergeList } from '../lists/merge-list';
import { NEWLY_MOUNTED, strandedVolumes } from '../lists/mounts';
import { EDITORS, mapSides, mergeLayout, otherThan, winner } from '../sides';
import { mergeString } from '../strings/merge-string';
import { addsComment, allComments, commentsInside } from './comments';
import { isBlank } from './emptied';
import { addsFinePrint, type Context, sameData, sameMeaning } from './fine-print';
import { type Item, sameText } from './item';
import { withMergedComments } from './merge-comments';
import { mergeMap } from './merge-map';
import { linkedValue, planOf, take } from './plans';
import { type Outcome, settleField } from './settle-field';
import type { Spot } from './spot';

/** The merged field, list entry or root, or undefined if it is deleted. */
export function mergeField(spot: Spot): Plan | undefined {
  const { scope, items } = spot;
  const { upstream, local } = items;
  const plan = upstream && local ? withMergedComments(spot, mergeValue(spot, upstream, local)) : mergePresence(spot);
  for (const side of EDITORS) {
    const node = items[side]?.entry?.node;
    if (plan && node?.anchor) scope.anchors.set(node, plan.value);
  }
  return plan;
}

function mergePresence(spot: Spot): Plan | undefined {
  const { base, upstream, local } = spot.items;
  const item = (local ?? upstream) as Item;
  if (!base) return take(spot.scope, item);
  const followsAnchor = base.inheritedFrom && item.inheritedFrom;
  if (followsAnchor && linkedValue(spot.scope, item) === undefined) return undefined;
  const isEdited =
    !sameData(base, item, contextOf(spot)) ||
    addsComment(allComments(base.entry), allComments(item.entry)) ||
    addsFinePrint(base.entry, item.entry, contextOf(spot));
  if (strandedVolumes(spot).length > 0) return withMergedComments(spot, settleField(spot, { reason: NEWLY_MOUNTED }));
  return isEdited ? withMergedComments(spot, settleField(spot)) : undefined;
}

function mergeValue(spot: Spot, upstream: Item, local: Item): Outcome {
  const { scope, items } = spot;
  // Both sides refer to one anchor, so any dispute has been resolved there.
  const linked = linkedValue(scope, local);
  if (linked !== undefined && linked === linkedValue(scope, upstream)) return { plan: take(scope, local) };
  const hasAnchors = upstream.entry?.node.linked || local.entry?.node.linked;
  const untouched = hasAnchors || strandedVolumes(spot).length > 0 ? undefined : winner(items, sameItem);
  if (untouched) return { plan: planOf(untouched === 'local' ? local : upstream) };

  if (!winner(mapSides(items, (item) => item?.entry?.node.tag))) return settleField(spot);
  const collection = mergeCollections(spot, layoutOf(spot)) ?? mergeEmptied(spot);
  if (collection) return collection;
  if (sameValue(upstream.value, local.value)) return { plan: take(scope, layoutOf(spot)) };

  const side = winner(items, (a, b) => sameMeaning(a, b, contextOf(spot)));
  if (!side) return mergeString(spot) ?? settleField(spot);
  const replaced = items[otherThan(side)];
  if (addsComment(commentsInside(items.base?.entry), commentsInside(replaced?.entry))) return settleField(spot);
  return { plan: requoted(take(scope, side === 'local' ? local : upstream), items.base, replaced) };
}

function mergeCollections(spot: Spot, layout: Item): Outcome | undefined {
  const values = EDITORS.map((side) => spot.items[side]?.value);
  if (values.every(isMap)) return mergeMap(spot, layout, mergeField);
  return values.every(Array.isArray) ? mergeList(spot, layout, mergeField) : undefined;
}

/** A side that removed the last entry and left the key has an empty collection, to which the other may have added. */
function mergeEmptied(spot: Spot): Outcome | undefined {
  const side = EDITORS.find((editor) => isBlank(spot.items[editor]));
  if (!side || spot.scope.ledger.isCoarse) return undefined;
  const [blank, other] = [spot.items[side], spot.items[otherThan(side)]] as [Item, Item];
  const items = { ...spot.items, [side]: { ...blank, value: Array.isArray(other.value) ? [] : {} } };
  const outcome = isScalar(spot.items.base?.value) ? undefined : mergeCollections({ ...spot, items }, other);
  return outcome?.plan?.children?.length === 0 ? { ...outcome, plan: planOf(blank) } : outcome;
}

function contextOf({ topic, scope }: Spot): Context {
  return { path: topic.path, isCoarse: scope.ledger.isCoarse };
}

/** One side changed a string, and the other may have changed its quotes. */
function requoted(plan: Plan, base: Item | undefined, other: Item | undefined): Plan {
  const [own, old, style] = [plan.template, base?.entry, other?.entry].map((entry) =>
    entry?.node.kind === 'scalar' ? entry.node.style : undefined,
  );
  const applies = typeof plan.value === 'string' && style && style !== old && own === old;
  return applies ? { ...plan, spelling: { source: String(plan.value), style } } : plan;
}

function sameItem(a: Item | undefined, b: Item | undefined): boolean {
  return sameText(a?.entry, b?.entry) && sameValue(a?.value, b?.value);
}

/** The side whose quotes, brackets, anchor and tag are kept. */
function layoutOf({ items, parent }: Spot): Item {
  const untouched = winner(items, (a, b) => sameText(a?.entry, b?.entry));
  if (untouched) return items[untouched] as Item;
  // A document in brackets is written as JSON, which has no room for the other side's comments and tags.
  const needsYaml = ({ entry }: Item): boolean => entry !== undefined && !isJsonDocument(entry);
  const inYaml = parent ? [] : EDITORS.map((side) => items[side] as Item).filter(needsYaml);
  if (inYaml.length === 1) return inYaml[0] as Item;
  const forms = mapSides(items, (item) => {
    const node = item?.entry?.node;
    if (!node) return '';
    const form = isCollection(node) ? [node.flow] : node.kind === 'alias' ? [node.name] : [node.style, node.source];
    return [node.kind, node.anchor, node.tag, ...form].join('\n');
  });
  return (mergeLayout(forms) === forms.local ? items.local : items.upstream) as Item;
}
