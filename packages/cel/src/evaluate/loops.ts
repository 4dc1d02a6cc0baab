import { textOf } from '../library/conversions';
import type { Node } from '../syntax/tree';
import { compare, Optional } from '../values/compare';
import { fail, noOverload } from '../values/failures';
import { BuiltMap, isCelMap, keysOf, lookUp } from '../values/maps';
import { type CelValue, isList, type List, typeOf } from '../values/values';
import { asBool, type Compile, decide, type Frame, readsSince, type Step } from './frame';
import { type Read, shallow } from './trace';

/** A range that is being walked. `enter` binds the macro's names to one of its items. */
interface Walk {
  readonly items: List;
  enter(index: number): void;
}

/** What CEL charges for a turn, from the steps that a macro stands for. */
const TURN_COST = { all: 3, exists: 4, count: 1, collect: 12 };

export function compileLoop(node: Node<'loop'>, locals: readonly string[], compile: Compile): Step {
  const { macro, names } = node;
  const slot = locals.length;
  const range = compile(node.range, locals);
  const body = compile(node.body, [...locals, ...names]);
  const filter = node.filter && compile(node.filter, [...locals, ...names]);
  const start = (frame: Frame): Walk => walk(range, slot, names.length === 2, frame);
  switch (macro) {
    case 'all':
    case 'exists':
      return (frame) => {
        const { items, enter } = start(frame);
        const turn = (index: number): CelValue => {
          frame.meter.spend(TURN_COST[macro]);
          enter(index);
          return body(frame);
        };
        return decide(macro === 'exists', items.length, turn, frame, true);
      };
    case 'exists_one':
    case 'existsOne':
      return (frame) => collect(start(frame), body, () => true, frame, TURN_COST.count).length === 1;
    case 'filter':
      return (frame) => collect(start(frame), body, () => frame.locals[slot] ?? null, frame);
    case 'map':
    case 'transformList':
      return (frame) => collect(start(frame), filter, body, frame);
    case 'transformMap':
      return (frame) => toMap(collect(start(frame), filter, () => [frame.locals[slot] ?? null, body(frame)], frame));
    case 'transformMapEntry':
      return (frame) => toMap(collect(start(frame), filter, body, frame).flatMap((map) => pairsOf(map, frame)));
    case 'sortBy':
      return (frame) => {
        const pairs = collect(start(frame), filter, () => [body(frame), frame.locals[slot] ?? null], frame) as Pair[];
        return pairs.toSorted(([a], [b]) => compare(a, b, frame.meter)).map(([, item]) => item);
      };
    case 'optMap':
    case 'optFlatMap':
      return (frame) => {
        const given = range(frame);
        if (!(given instanceof Optional)) return noOverload();
        if (given.value === undefined) return given;
        frame.locals[slot] = given.value;
        return macro === 'optMap' ? new Optional(body(frame)) : body(frame);
      };
  }
}

function walk(range: Step, slot: number, hasTwoNames: boolean, frame: Frame): Walk {
  const { locals, meter, trace } = frame;
  const mark = trace?.reads.length ?? 0;
  const value = range(frame);
  const map = isCelMap(value) ? value : undefined;
  const items = map
    ? keysOf(map, meter)
    : isList(value)
      ? value
      : fail(`got '${typeOf(value)}', expected iterable type`);
  meter.spend(1);
  let origins: (readonly Read[])[] = [];
  if (trace) {
    const reads = readsSince(mark, trace, meter);
    meter.exert(10 * items.length);
    origins = map ? items.map((key) => trace.originOf(map, key, lookUp(map, key))) : trace.originsOf(items, reads);
    if (items.length === 0) trace.add(shallow(reads));
  }
  const enter = (index: number): void => {
    const item = items[index] ?? null;
    locals[slot] = hasTwoNames && !map ? index : item;
    if (hasTwoNames) locals[slot + 1] = map ? (lookUp(map, item) ?? null) : item;
    trace?.add(origins[index] ?? []);
  };
  return { items, enter };
}

function collect(
  { items, enter }: Walk,
  filter: Step | undefined,
  body: Step,
  frame: Frame,
  cost = TURN_COST.collect,
): List {
  const { meter, trace } = frame;
  const results: CelValue[] = [];
  const [kept, skipped]: [Read[][], Read[][]] = [[], []];
  for (let index = 0; index < items.length; index++) {
    const mark = trace?.reads.length ?? 0;
    enter(index);
    const isKept = !filter || asBool(filter(frame));
    meter.spend(isKept ? cost : 1);
    if (isKept) results.push(body(frame));
    if (trace) (isKept ? kept : skipped).push(readsSince(mark, trace, meter));
  }
  trace?.made(results, kept);
  trace?.add((kept.length > 0 ? kept : skipped).flat());
  return results;
}

type Pair = readonly [CelValue, CelValue];

function pairsOf(map: CelValue, { meter }: Frame): Pair[] {
  return isCelMap(map) ? keysOf(map, meter).map((key) => [key, lookUp(map, key) ?? null]) : noOverload();
}

function toMap(pairs: List): BuiltMap {
  const map = new BuiltMap();
  for (const [key, value] of pairs as Pair[]) {
    if (lookUp(map, key) !== undefined) fail(`insert failed: key ${textOf(key)} already exists`);
    map.set(key, value);
  }
  return map;
}
