import { allocate, SIZE, scan } from '../budget';
import { fail } from '../errors';
import { extend } from '../operators/binary';
import { combineSets, isSubset, type SetOperator, updateSet } from '../operators/sets';
import { bound, position } from '../operators/subscript';
import { type Method, type Methods, method } from '../values/builtin';
import { indexOf } from '../values/compare';
import { expectInt } from '../values/expect';
import { collect, isIterable } from '../values/iterate';
import { briefRepr } from '../values/repr';
import { Dict, ValueSet } from '../values/table';
import { List, Tuple, typeName, type Value } from '../values/value';

/** A method that is called for its effect, and returns None. */
function action<Self>(parameters: string, run: { call(self: Self, ...args: Value[]): unknown }['call']): Method<Self> {
  return method(parameters, (self, ...args) => {
    run(self, ...args);
    return null;
  });
}

function removeAt(list: List, index: number): Value {
  list.checkMutable('remove from');
  scan((list.items.length - index) >> 4);
  return list.items.splice(index, 1)[0] ?? null;
}

function find(list: List, item: Value, start: Value = null, end: Value = null): number {
  const { length } = list.items;
  const index = indexOf(list.items, item, bound(start, length, 0), bound(end, length, length));
  return index < 0 ? fail(`${briefRepr(item)} not found in list`) : index;
}

export const LIST_METHODS: Methods<List> = {
  append: action('x', (list, item) => list.append(item)),
  clear: action('', (list) => {
    list.checkMutable('clear');
    list.items.length = 0;
  }),
  extend: action('iterable', extend),
  index: method('x, start?, end?', find),
  insert: action('index, x', (list, index, item) => {
    list.checkMutable('insert into');
    const at = bound(expectInt(index, 'index'), list.items.length, 0);
    allocate(SIZE.element);
    scan((list.items.length - at) >> 4);
    list.items.splice(at, 0, item);
  }),
  pop: method('index?', (list, index = -1) => removeAt(list, position(list, index, list.items.length))),
  remove: action('x', (list, item) => removeAt(list, find(list, item))),
};

export function updateDict(dict: Dict, pairs: Value | undefined, named: Dict): Dict {
  if (pairs instanceof Dict) dict.setAll(pairs);
  else if (pairs !== undefined) {
    for (const [index, pair] of collect(pairs).entries()) {
      if (!isIterable(pair)) fail(`element #${index} is not iterable (${typeName(pair)})`);
      const items = collect(pair);
      if (items.length !== 2) fail(`element #${index} has length ${items.length}, want 2`);
      dict.set(items[0] ?? null, items[1]);
    }
  }
  return dict.setAll(named);
}

function missing(key: Value): never {
  return fail(`missing key ${briefRepr(key)}`);
}

export const DICT_METHODS: Methods<Dict> = {
  clear: action('', (dict) => dict.clear()),
  get: method('key, default?', (dict, key, fallback = null) => {
    const value = dict.get(key);
    return value === undefined ? fallback : value;
  }),
  items: method('', (dict) => new List(Array.from(dict.entries(), ({ key, value }) => new Tuple([key, value])))),
  keys: method('', (dict) => new List(dict.keys())),
  pop: method('key, default?', (dict, key, fallback?: Value) => {
    const value = dict.delete(key);
    if (value !== undefined) return value;
    return fallback === undefined ? missing(key) : fallback;
  }),
  popitem: method('', (dict) => {
    const { key, value } = dict.deleteFirst();
    return new Tuple([key, value]);
  }),
  setdefault: method('key, default?', (dict, key, fallback = null) => {
    if (!dict.has(key)) dict.set(key, fallback);
    return dict.get(key) ?? null;
  }),
  update: action('pairs?, /, **named', updateDict),
  values: method('', (dict) => new List(Array.from(dict.entries(), ({ value }) => value))),
};

function toSet(iterable: Value): ValueSet {
  return iterable instanceof ValueSet ? iterable : ValueSet.of(collect(iterable));
}

function updateWithAll(operator: SetOperator, set: ValueSet, others: Tuple): ValueSet {
  set.checkMutable('update');
  for (const other of others.items) updateSet(operator, set, toSet(other));
  return set;
}

function combining(operator: SetOperator): Method<ValueSet> {
  return method('*others', (set, others: Tuple) => updateWithAll(operator, new ValueSet().setAll(set), others));
}

function updating(operator: SetOperator): Method<ValueSet> {
  return action('*others', (set, others: Tuple) => updateWithAll(operator, set, others));
}

export const SET_METHODS: Methods<ValueSet> = {
  add: action('x', (set, item) => set.set(item)),
  clear: action('', (set) => set.clear()),
  difference: combining('-'),
  difference_update: updating('-'),
  discard: action('x', (set, item) => set.delete(item)),
  intersection: combining('&'),
  intersection_update: updating('&'),
  isdisjoint: method('other', (set, other) => combineSets('&', set, toSet(other)).size === 0),
  issubset: method('other', (set, other) => isSubset(set, toSet(other))),
  issuperset: method('other', (set, other) => isSubset(toSet(other), set)),
  pop: method('', (set) => set.deleteFirst().key),
  remove: action('x', (set, item) => set.delete(item) === undefined && missing(item)),
  symmetric_difference: method('other', (set, other) => combineSets('^', set, toSet(other))),
  symmetric_difference_update: action('other', (set, other) => updateSet('^', set, toSet(other))),
  union: combining('|'),
  update: updating('|'),
};
