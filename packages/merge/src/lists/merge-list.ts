import { fingerprint, type Plan, sameValue, type Value } from '@veranda/krm';
import { emptiedReason } from '../fields/emptied';
import { type Item, membersOf } from '../fields/item';
import { withMergedComments } from '../fields/merge-comments';
import { planOf, take, withChildren } from '../fields/plans';
import { type Outcome, settleField, sidesAt } from '../fields/settle-field';
import { childSpot, keyAt, type MergeSpot, type Spot, valuesAt } from '../fields/spot';
import { mergeAsUnit } from '../fields/units';
import { mergeOrder } from '../merge-order';
import type { Sides } from '../model';
import { EDITORS, type Editor, mapSides, winner } from '../sides';
import { isCommandLine } from './flags';
import { holdsRules } from './guards';
import { isUnique, type ListKey, orderMatters } from './list-keys';
import { EntryMerge } from './merge-entries';
import { NEWLY_MOUNTED, strandedVolumes, volumeName } from './mounts';
import { noticeOrder, noticeRename } from './notices';
import { alignedMembers, keyedMembers, keysFor, type Member, type Members } from './pair-members';
import { nameOf, withRenamesPaired, withRivalsPaired } from './renames';

/** `layout` is the side whose text the merged entries are written into. */
export function mergeList(spot: Spot, layout: Item, mergeChild: MergeSpot): Outcome {
  const { scope, topic, items } = spot;
  const reason = emptiedReason(spot);
  if (reason) return settleField(spot, { reason });
  const keys = keysFor(scope.schemaAt, scope.docs.local, topic.path, [items.base, items.upstream, items.local]);
  const bothChanged = !winner(valuesAt(spot), sameValue);
  if (scope.ledger.isCoarse) {
    if (bothChanged && keys.length === 0) return settleWhole(spot, layout);
  } else if (keys.length === 0 ? bothChanged || isCommandLine(keyAt(spot), items) : bothChanged && holdsRules(spot)) {
    return mergeAsUnit(spot, (list) => new EntryMerge(list, mergeChild).into(layout));
  }
  return { plan: withChildren(planOf(layout), mergeMembers(spot, keys, mergeChild)) };
}

function mergeMembers(spot: Spot, keys: readonly ListKey[], mergeChild: MergeSpot): Plan[] {
  const stranded = new Set(strandedVolumes(spot));
  const isStranded = ({ value }: Item): boolean => stranded.has(volumeName(value));
  const members = membersBy(spot, keys[0], isStranded);
  const order = mergeOrder(idsOf(members), { first: 'upstream', decide: () => settleOrder(spot, members) });
  const children = order.keys.flatMap((id) => {
    const versions = mapSides(members, (all) => all.get(id));
    const child = childSpot(spot, stepOf(spot, versions, keys[0]), versions);
    const { base, upstream, local } = versions;
    if (base && isStranded(base)) return withMergedComments(child, settleField(child, { reason: NEWLY_MOUNTED })) ?? [];
    if (keys[0] && base && upstream && local && !winner(valuesAt(child), sameValue)) {
      noticeRename(spot, mapSides({ base, upstream, local }, nameOf));
    }
    return mergeChild(child) ?? [];
  });
  const values = children.map(({ value }) => value);
  if (order.guessed && orderMatters(spot.topic.path, values)) noticeOrder(spot);
  noticeRepeats(spot, values, keys);
  return children;
}

function membersBy(
  { scope, items }: Spot,
  key: ListKey | undefined,
  isBound: (entry: Member) => boolean,
): Sides<Members> {
  if (!key) return mapSides(items, (list) => alignedMembers(list, items.base));
  const members = withRivalsPaired(
    mapSides(items, (list) => keyedMembers(list, key)),
    scope.ledger.isCoarse,
  );
  return scope.ledger.isCoarse ? members : withRenamesPaired(members, isBound);
}

/** An entry that one side renamed goes by its new name, as in the result. */
function stepOf(spot: Spot, versions: Sides<Member | undefined>, key: ListKey | undefined): Member['step'] {
  const { step } = (versions.base ?? versions.local ?? versions.upstream) as Member;
  if (!key || spot.scope.ledger.isCoarse) return step;
  const steps = mapSides(versions, (member) => member?.step ?? step);
  return steps[winner(steps, sameValue) ?? 'base'];
}

function idsOf(members: Sides<ReadonlyMap<string, Item>>): Sides<string[]> {
  return mapSides(members, (all) => [...all.keys()]);
}

function settleOrder(spot: Spot, members: Sides<Members>): Editor {
  const values = mapSides(members, (all) => [...all.values()].map(nameOf));
  return spot.scope.ledger.choose(spot.topic, { kind: 'field', aspect: 'order', values, sides: sidesAt(spot) });
}

function noticeRepeats({ scope, topic }: Spot, values: Value[], keys: readonly ListKey[]): void {
  const isPipeline = topic.path[0] === 'pipeline';
  const repeated = isPipeline ? undefined : keys.find((key) => values.every(key) && !isUnique(key, values));
  if (repeated) {
    const fields = Object.keys(repeated(values[0] ?? null) ?? {}).join(' and ');
    scope.ledger.notice(topic, `After the merge, two entries of this list have the same ${fields}.`);
  }
}

/** In a coarse merge. Keeping both keeps what either side added, and drops what either removed. */
function settleWhole(spot: Spot, layout: Item): Outcome {
  const members = mapSides(spot.items, (list) => {
    const repeats = new Map<string, number>();
    const idOf = (print: string): string => `${repeats.set(print, (repeats.get(print) ?? 0) + 1).get(print)} ${print}`;
    return new Map(membersOf(list).map((item) => [idOf(fingerprint(item.value)), item]));
  });
  const { keys } = mergeOrder(idsOf(members), { first: 'upstream', decide: () => 'local' });
  const kept = keys.filter((id) => !members.base.has(id) || EDITORS.every((side) => members[side].has(id)));
  const children = kept.map((id) => take(spot.scope, (members.local.get(id) ?? members.upstream.get(id)) as Item));
  const planFor = (choice: Editor | 'both'): Plan | undefined =>
    choice === 'both' ? withChildren(planOf(layout), children) : undefined;
  return settleField(spot, { planFor, canKeepBoth: true });
}
