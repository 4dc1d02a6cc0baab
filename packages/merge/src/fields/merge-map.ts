import { getField, isMap, type Plan, sameValue, type Value, type ValueMap, valueAt } from '@veranda/krm';
import { withField } from '../documents/bookkeeping';
import { mergeOrder } from '../merge-order';
import { EDITORS, type Editor, mapSides, winner } from '../sides';
import { emptiedReason } from './emptied';
import { fieldsOf, type Item } from './item';
import { planOf, withChildren } from './plans';
import { chooseSide, type Outcome, settleField } from './settle-field';
import { childSpot, type MergeSpot, type Spot, valuesAt } from './spot';
import { declaredTies, type Tie, tiesAt } from './ties';
import { attempt, mergeAsUnit } from './units';

interface BrokenTie extends Tie {
  readonly reason: string;
}

/** `layout` is the side whose text the merged entries are written into. */
export function mergeMap(spot: Spot, layout: Item, mergeChild: MergeSpot): Outcome {
  const reason = emptiedReason(spot);
  if (reason) return settleField(spot, { reason });
  const merge = (map: Spot): Plan => mergeFields(map, layout, mergeChild);
  const broken = brokenTies(spot, merge);
  return broken.length === 0 ? { plan: merge(spot) } : mergeAsUnit(spot, (map) => merge(broken.reduce(settleTie, map)));
}

function mergeFields(spot: Spot, layout: Item, mergeChild: MergeSpot): Plan {
  const fields = mapSides(spot.items, fieldsOf);
  const decide = (bothMoved: boolean): Editor => {
    if (bothMoved) spot.scope.ledger.notice(spot.topic, 'Both sides reordered these keys. The local order is kept.');
    return 'local';
  };
  const { keys } = mergeOrder(
    mapSides(fields, (all) => [...all.keys()]),
    { first: 'local', decide },
  );
  const spotOf = (key: string): Spot =>
    childSpot(
      spot,
      key,
      mapSides(fields, (all) => all.get(key)),
    );
  return withChildren(
    planOf(layout),
    keys.flatMap((key) => mergeChild(spotOf(key)) ?? []),
  );
}

/** The ties that each side keeps, and that merging field by field would break. */
function brokenTies(spot: Spot, merge: MergeSpot): BrokenTie[] {
  const { scope, topic } = spot;
  if (scope.ledger.isCoarse || scope.trial === 'probe') return [];
  const values = mapSides(valuesAt(spot), (value) => (isMap(value) ? value : {}));
  if (sameValue(values.base, values.local) || sameValue(values.base, values.upstream)) return [];
  const changed = EDITORS.map((side) => changedKeys(values.base, values[side]));
  const path = topic.path.map((step) => (typeof step === 'string' ? step : 0));
  // Schemas take long to load, and most merges need none.
  const isReshaped = EDITORS.some((side, at) =>
    [...(changed[at] ?? [])].some((key) => changesChoice(getField(values.base, key), getField(values[side], key))),
  );
  const declared = isReshaped ? declaredTies(scope.schemaAt(scope.docs.local, topic.path), path) : [];
  const shared = [...declared, ...tiesAt(path, Object.values(values))].filter(
    ({ fields }) =>
      changed.every((keys) => fields.some(([key = '']) => keys.has(key))) &&
      !winner(values, (a, b) => fields.every((field) => sameValue(valueAt(a, field), valueAt(b, field)))),
  );
  if (shared.length === 0) return [];
  const outcomes = EDITORS.map((side) => attempt(spot, merge, side, 'probe').plan?.value).filter(isMap);
  return shared.flatMap((tie) => {
    const known = EDITORS.flatMap((side) => tie.faults(values[side]));
    const reason = outcomes.flatMap(tie.faults).find((fault) => !known.includes(fault));
    return reason ? { ...tie, reason } : [];
  });
}

function changedKeys(base: ValueMap, side: ValueMap): Set<string> {
  const keys = [...new Set([...Object.keys(base), ...Object.keys(side)])];
  return new Set(keys.filter((key) => !sameValue(getField(base, key), getField(side, key))));
}

/** A union goes by which fields are set, and by words such as a `type`. Another number, or an edit in a map, keeps it. */
function changesChoice(before: Value | undefined, after: Value | undefined): boolean {
  return !(isMap(before) && isMap(after)) && !(typeof before === 'number' && typeof after === 'number');
}

/** The tied fields come from one side. They are taken out of the others, so that they merge as its additions. */
function settleTie(spot: Spot, { fields, reason }: BrokenTie): Spot {
  const chosen = chooseSide(spot, reason);
  const items = mapSides(spot.items, (item, side) =>
    item && side !== chosen ? { ...item, value: fields.reduce(without, item.value) } : item,
  );
  return { ...spot, items };
}

/** A map that held nothing else goes too. */
function without(map: Value, [key = '', ...rest]: readonly string[]): Value {
  const field = getField(map, key);
  if (field === undefined) return map;
  const left = rest.length === 0 ? undefined : without(field, rest);
  return withField(map, [key], isMap(left) && left !== field && Object.keys(left).length === 0 ? undefined : left);
}
