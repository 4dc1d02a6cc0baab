import { fingerprint, isMap, type Plan, sameValue, type Value } from '@veranda/krm';
import { mergeOrder } from '../merge-order';
import type { PathStep, Sides } from '../model';
import { EDITORS, type Editor, mapSides, winner } from '../sides';
import { fieldsOf, type Item, membersOf } from './item';
import { isUnique, type ListKey, orderMatters } from './list-keys';
import { alignedMembers, keyedMembers, keysFor, type Member, type Members } from './pair-members';
import { planOf, take, withChildren } from './plans';
import { type Outcome, settleField, sidesAt } from './settle-field';
import { childSite, type Site, valuesAt } from './site';

type MergeChild = (site: Site) => Plan | undefined;

/** `layout` is the side whose text the merged entries are written into. */
export function mergeMap(site: Site, layout: Item, mergeChild: MergeChild): Plan {
  const fields = mapSides(site.items, fieldsOf);
  const decide = (bothMoved: boolean): Editor => {
    if (bothMoved) site.scope.ledger.notice(site.topic, 'Both sides reordered these keys. The local order is kept.');
    return 'local';
  };
  const { keys } = mergeOrder(idsOf(fields), { first: 'local', decide });
  const children = keys.flatMap((key) => mergeChild(siteOf(site, key, key, fields)) ?? []);
  return withChildren(planOf(layout), children);
}

export function mergeList(site: Site, layout: Item, mergeChild: MergeChild): Outcome {
  const { scope, topic, items } = site;
  const keys = keysFor(scope.schemaAt, scope.docs.local, topic.path, [items.base, items.upstream, items.local]);
  const [key] = keys;
  if (!key && !winner(valuesAt(site), sameValue)) {
    const planFor = (choice: Editor | 'both'): Plan | undefined =>
      choice === 'both' ? unite(site, layout) : undefined;
    return settleField(site, { planFor, canKeepBoth: true });
  }
  const members = key
    ? withRivalsPaired(mapSides(items, (list) => keyedMembers(list, key)))
    : mapSides(items, (list) => alignedMembers(list, items.base));
  const order = mergeOrder(idsOf(members), { first: 'upstream', decide: () => settleOrder(site, members) });
  const children = order.keys.flatMap((id) => {
    const { step } = (members.base.get(id) ?? members.local.get(id) ?? members.upstream.get(id)) as Member;
    return mergeChild(siteOf(site, id, step, members)) ?? [];
  });
  const values = children.map(({ value }) => value);
  noticeDoubts(site, values, keys, order.guessed);
  return { plan: withChildren(planOf(layout), children) };
}

function idsOf(children: Sides<ReadonlyMap<string, Item>>): Sides<string[]> {
  return mapSides(children, (all) => [...all.keys()]);
}

function siteOf(parent: Site, id: string, step: PathStep, children: Sides<ReadonlyMap<string, Item>>): Site {
  const items = mapSides(children, (all) => all.get(id));
  return childSite(parent, step, items);
}

function settleOrder(site: Site, members: Sides<Members>): Editor {
  const values = mapSides(members, (all) => [...all.values()].map(({ step }) => Object.values(step).join('/')));
  return site.scope.ledger.choose(site.topic, { kind: 'field', aspect: 'order', values, sides: sidesAt(site) });
}

function noticeDoubts({ scope, topic }: Site, values: Value[], keys: readonly ListKey[], guessedOrder: boolean): void {
  if (guessedOrder && orderMatters(topic.path, values)) {
    scope.ledger.notice(topic, 'Both sides added to this list, and its order matters. Check the merged order.');
  }
  const isPipeline = topic.path[0] === 'pipeline';
  const repeated = isPipeline ? undefined : keys.find((key) => values.every(key) && !isUnique(key, values));
  if (repeated) {
    const fields = Object.keys(repeated(values[0] ?? null) ?? {}).join(' and ');
    scope.ledger.notice(topic, `After the merge, two entries of this list have the same ${fields}.`);
  }
}

/** Where both sides changed the key of one entry, keeping both new entries would hide that they disagree. */
function withRivalsPaired(members: Sides<Members>): Sides<Members> {
  const replaced = { upstream: replacements(members, 'upstream'), local: replacements(members, 'local') };
  const ids = new Map<string, string>();
  for (const [id, old] of members.base) {
    const [upstream, local] = [replaced.upstream.get(id), replaced.local.get(id)];
    if (upstream === undefined || local === undefined) continue;
    if (members.local.has(upstream) || members.upstream.has(local)) continue;
    const rivals = [members.upstream.get(upstream), members.local.get(local)] as Member[];
    if (rivals.some((rival) => sameValue(apartFromKey(old), apartFromKey(rival)))) ids.set(upstream, id).set(local, id);
  }
  return ids.size === 0
    ? members
    : mapSides(members, (all) => new Map([...all].map(([id, m]) => [ids.get(id) ?? id, m])));
}

/** The new entry that a side has in the place of each one that it removed. */
function replacements(members: Sides<Members>, side: Editor): Map<string, string> {
  const baseIds = [...members.base.keys()];
  const positions = new Map(baseIds.map((id, index) => [id, index]));
  const found = new Map<string, string>();
  let position = -1;
  for (const id of members[side].keys()) {
    const removed = baseIds[position + 1];
    if (positions.has(id)) position = positions.get(id) as number;
    else if (removed !== undefined && !members[side].has(removed)) {
      found.set(removed, id);
      position++;
    }
  }
  return found;
}

function apartFromKey({ value, step }: Member): Value {
  return isMap(value) ? Object.fromEntries(Object.entries(value).filter(([field]) => !(field in step))) : null;
}

/** Keeps what either side added to a list without a key, and drops what either removed. */
function unite({ scope, items }: Site, layout: Item): Plan {
  const members = mapSides(items, (list) => {
    const repeats = new Map<string, number>();
    const idOf = (print: string): string => `${repeats.set(print, (repeats.get(print) ?? 0) + 1).get(print)} ${print}`;
    return new Map(membersOf(list).map((item) => [idOf(fingerprint(item.value)), item]));
  });
  const { keys } = mergeOrder(idsOf(members), { first: 'upstream', decide: () => 'local' });
  const kept = keys.filter((id) => !members.base.has(id) || EDITORS.every((side) => members[side].has(id)));
  const children = kept.map((id) => take(scope, (members.local.get(id) ?? members.upstream.get(id)) as Item));
  return withChildren(planOf(layout), children);
}
