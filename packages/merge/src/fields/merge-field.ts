import { isCollection, isJsonDocument, isMap, type Plan, sameValue } from '@veranda/krm';
import { EDITORS, mapSides, mergeLayout, otherThan, winner } from '../sides';
import { isClean, joinHunks, mergeLines } from '../text/merge-lines';
import { addsComment, allComments, commentsInside } from './comments';
import { addsFinePrint, sameMeaning } from './fine-print';
import { type Item, sameText } from './item';
import { mergeList, mergeMap } from './merge-collections';
import { withMergedComments } from './merge-comments';
import { linkedValue, planOf, take } from './plans';
import { type Outcome, settleField } from './settle-field';
import { type Site, valuesAt } from './site';

/** The merged field, list entry or root, or undefined if it is deleted. */
export function mergeField(site: Site): Plan | undefined {
  const { scope, items } = site;
  const { upstream, local } = items;
  const plan = upstream && local ? withMergedComments(site, mergeValue(site, upstream, local)) : mergePresence(site);
  for (const side of EDITORS) {
    const node = items[side]?.entry?.node;
    if (plan && node?.anchor) scope.anchors.set(node, plan.value);
  }
  return plan;
}

function mergePresence(site: Site): Plan | undefined {
  const { base, upstream, local } = site.items;
  const item = (local ?? upstream) as Item;
  if (!base) return take(site.scope, item);
  const followsAnchor = base.inheritedFrom && item.inheritedFrom;
  if (followsAnchor && linkedValue(site.scope, item) === undefined) return undefined;
  const isEdited =
    !sameValue(base.value, item.value) ||
    addsComment(allComments(base.entry), allComments(item.entry)) ||
    addsFinePrint(base.entry, item.entry);
  return isEdited ? withMergedComments(site, settleField(site)) : undefined;
}

function mergeValue(site: Site, upstream: Item, local: Item): Outcome {
  const { scope, items } = site;
  // Both sides refer to one anchor, so any dispute has been settled there.
  const linked = linkedValue(scope, local);
  if (linked !== undefined && linked === linkedValue(scope, upstream)) return { plan: take(scope, local) };
  const hasAnchors = upstream.entry?.node.linked || local.entry?.node.linked;
  const untouched = hasAnchors ? undefined : winner(items, sameItem);
  if (untouched) return { plan: planOf(untouched === 'local' ? local : upstream) };

  if (!winner(mapSides(items, (item) => item?.entry?.node.tag))) return settleField(site);
  if (isMap(upstream.value) && isMap(local.value)) return { plan: mergeMap(site, layoutOf(site), mergeField) };
  if (Array.isArray(upstream.value) && Array.isArray(local.value)) return mergeList(site, layoutOf(site), mergeField);
  if (sameValue(upstream.value, local.value)) return { plan: take(scope, layoutOf(site)) };

  const side = winner(items, sameMeaning);
  if (!side) return mergeStrings(site, local) ?? settleField(site);
  const replaced = items[otherThan(side)];
  if (addsComment(commentsInside(items.base?.entry), commentsInside(replaced?.entry))) return settleField(site);
  return { plan: requoted(take(scope, side === 'local' ? local : upstream), items.base, replaced) };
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
function layoutOf({ items, parent }: Site): Item {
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

function mergeStrings(site: Site, item: Item): Outcome | undefined {
  const { base = '', upstream, local } = valuesAt(site);
  if (typeof base !== 'string' || typeof upstream !== 'string' || typeof local !== 'string') return undefined;
  if (![base, upstream, local].some((text) => text.includes('\n'))) return undefined;
  const hunks = mergeLines({ base, upstream, local });
  const planFor = (choice: 'local' | 'upstream' | 'both'): Plan => ({
    ...planOf(site.items[choice === 'both' ? 'local' : choice] ?? item),
    value: joinHunks(hunks, choice),
  });
  if (isClean(hunks)) return { plan: planFor('local') };
  return settleField(site, { kind: 'text', hunks, planFor, canKeepBoth: true });
}
