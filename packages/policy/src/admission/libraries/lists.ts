import {
  type CelValue,
  compare,
  Duration,
  double,
  equal,
  type Functions,
  fail,
  forTypes,
  type Int,
  includes,
  int,
  isList,
  known,
  type List,
  type Meter,
  noOverload,
  numberIn,
  ORDERED,
  typeOf,
  uint,
} from '@veranda/cel';

function extreme(name: string, sign: number): (list: List, meter: Meter) => CelValue {
  return (list, meter) => {
    meter.spend(list.length);
    if (list.length === 0) fail(`${name} called on empty list`);
    return known(list.reduce((best, item) => (compare(item, best, meter) === sign ? item : best)));
  };
}

function sum(list: List, meter: Meter): CelValue {
  meter.spend(list.length);
  const type = typeOf(list[0] ?? 0);
  const amounts = list.map(
    (item) =>
      (typeOf(item) === type ? (item instanceof Duration ? item.value : numberIn(item)) : undefined) ?? noOverload(),
  );
  if (type === 'double') return double(amounts.reduce<number>((total, amount) => total + Number(amount), 0));
  const total = amounts.reduce<bigint>((total, amount) => total + BigInt(amount), 0n);
  return type === 'uint' ? uint(total) : type === 'int' ? int(total) : new Duration(BigInt(int(total)));
}

function containsAll(list: List, items: List, meter: Meter): boolean {
  meter.spend(list.length * items.length);
  return items.every((item) => includes(list, item, meter));
}

function flatten(list: List, depth: Int, meter: Meter): List {
  if (depth < 0) fail('level must be non-negative');
  meter.exert(list.length);
  return depth === 0
    ? list
    : list.flatMap((item) => (isList(known(item)) ? flatten(item as List, Number(depth) - 1, meter) : [item]));
}

function linear<Rest extends unknown[]>(
  run: (list: List, ...rest: Rest) => CelValue,
): (list: List, ...rest: Rest) => CelValue {
  return (list, ...rest) => {
    (rest.at(-1) as Meter).spend(list.length);
    return run(list, ...rest);
  };
}

export const LISTS: Functions = {
  ...forTypes(ORDERED, {
    'list($).isSorted(): bool': linear((list, meter: Meter) =>
      list.every((item, at) => at === 0 || compare(list[at - 1] ?? null, item, meter) <= 0),
    ),
    'list($).min(): $': extreme('min', -1),
    'list($).max(): $': extreme('max', 1),
    'list($).sort(): list($)': linear((list, meter: Meter) => list.toSorted((a, b) => compare(a, b, meter))),
  }),
  ...forTypes('int uint double duration', { 'list($).sum(): $': sum }),
  'list(T).indexOf(T): int': linear((list, item: CelValue, meter: Meter) =>
    list.findIndex((it) => equal(it, item, meter)),
  ),
  'list(T).lastIndexOf(T): int': linear((list, item: CelValue, meter: Meter) =>
    list.findLastIndex((it) => equal(it, item, meter)),
  ),
  'list(T).reverse(): list(T)': linear((list) => list.toReversed()),
  'list(T).distinct(): list(T)': linear((list, meter: Meter) =>
    list.filter((item, at) => list.findIndex((it) => equal(it, item, meter)) === at),
  ),
  'list(T).slice(int, int): list(T)': linear((list, from: Int, to: Int) =>
    from >= 0 && from <= to && to <= list.length
      ? list.slice(Number(from), Number(to))
      : fail(`cannot slice(${from}, ${to}), list is length ${list.length}`),
  ),
  'list(list(T)).flatten(): list(T)': (list: List, meter: Meter) => flatten(list, 1, meter),
  'list(dyn).flatten(int): list(dyn)': flatten,
  'lists::range(int): list(int)': (count: Int, meter: Meter) => {
    meter.spend(Math.max(0, Number(count)));
    return Array.from({ length: Number(count) }, (_item, index) => index);
  },
  'sets::contains(list(T), list(T)): bool': containsAll,
  'sets::equivalent(list(T), list(T)): bool': (a: List, b: List, meter: Meter) =>
    containsAll(a, b, meter) && containsAll(b, a, meter),
  'sets::intersects(list(T), list(T)): bool': (a: List, b: List, meter: Meter) => {
    meter.spend(a.length * b.length);
    return a.some((item) => includes(b, item, meter));
  },
};
