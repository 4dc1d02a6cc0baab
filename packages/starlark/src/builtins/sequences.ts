import { allocate, SIZE, spend } from '../budget';
import { fail } from '../errors';
import { calculateInPlace } from '../operators/binary';
import { call } from '../values/builtin';
import { compare } from '../values/compare';
import { expectInt, expectSmallInt } from '../values/expect';
import { collect, elements, loop, truth } from '../values/iterate';
import { List, Range, Tuple, type Value } from '../values/value';

export function range(first: Value, second?: Value, third: Value = 1): Value {
  const step = expectSmallInt(third, 'step');
  if (step === 0) fail('step argument must not be zero');
  if (second === undefined) return new Range(0, expectSmallInt(first, 'stop'), step);
  return new Range(expectSmallInt(first, 'start'), expectSmallInt(second, 'stop'), step);
}

export function enumerate(iterable: Value, start: Value = 0): Value {
  const first = expectInt(start, 'start');
  return new List(collect(iterable).map((item, index) => new Tuple([calculateInPlace('+', first, index), item])));
}

export function zip(iterables: Tuple): Value {
  allocate(SIZE.table * iterables.items.length);
  const iterators = iterables.items.map((iterable) => elements(iterable)[Symbol.iterator]());
  const rows = new List([]);
  while (iterators.length > 0) {
    spend(4 * iterators.length);
    const results = iterators.map((iterator) => iterator.next());
    if (results.some((result) => result.done)) break;
    rows.append(new Tuple(results.map((result) => result.value)));
  }
  return rows;
}

function rankOf(item: Value, key: Value): Value {
  return key === null ? item : call(key, [item]);
}

export function sorted(iterable: Value, key: Value = null, reverse: Value = false): Value {
  const direction = truth(reverse) ? -1 : 1;
  const ranked: { item: Value; rank: Value }[] = [];
  loop(iterable, (item) => {
    allocate(SIZE.object);
    ranked.push({ item, rank: rankOf(item, key) });
  });
  ranked.sort((a, b) => {
    spend(3);
    return direction * compare(a.rank, b.rank);
  });
  return new List(ranked.map(({ item }) => item));
}

/** `min` for a direction of -1, and `max` for 1. Of equal elements the first wins. */
export function extreme(direction: number, key: Value, args: Tuple): Value {
  if (args.items.length === 0) fail('requires at least one positional argument');
  let best: { item: Value; rank: Value } | undefined;
  loop(args.items.length === 1 ? (args.items[0] ?? null) : args, (item) => {
    spend(2);
    const rank = rankOf(item, key);
    if (!best || direction * compare(rank, best.rank, direction > 0 ? '>' : '<') > 0) best = { item, rank };
  });
  return best ? best.item : fail('argument is an empty sequence');
}
