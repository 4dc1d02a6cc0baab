import { fail } from '../errors';
import { unary } from '../operators/binary';
import { fromCodePoint } from '../operators/interpolate';
import { builtin, builtins } from '../values/builtin';
import { expectSmallInt, expectString, wrongType } from '../values/expect';
import { collect, lengthOf, loop, truth } from '../values/iterate';
import { repr, str } from '../values/repr';
import { Dict, ValueSet } from '../values/table';
import { Float, isInt, List, Tuple, typeName, type Value } from '../values/value';
import { attributeNames, findAttribute, getAttribute } from './attributes';
import { updateDict } from './collection-methods';
import { hash, ord, toBytes, toFloat, toInt } from './conversions';
import { enumerate, extreme, range, sorted, zip } from './sequences';
import { join } from './string-methods';

function message(separator: Value = ' ', args: Tuple): string {
  return join(expectString(separator, 'sep'), args.items.map(str));
}

function abs(value: Value): Value {
  if (value instanceof Float) return new Float(Math.abs(value.value));
  if (!isInt(value)) return wrongType(value, 'int or float');
  return value < 0 ? unary('-', value) : value;
}

function getattr(object: Value, name: Value, fallback?: Value): Value {
  const attribute = expectString(name, 'name');
  const isMissing = fallback !== undefined && findAttribute(object, attribute) === undefined;
  return isMissing ? fallback : getAttribute(object, attribute);
}

function itemsOf(iterable?: Value): Value[] {
  return iterable === undefined ? [] : collect(iterable);
}

export function printer(print: (line: string) => void): Value {
  return builtin('print', '*args, sep?', (separator, args: Tuple) => {
    print(message(separator, args));
    return null;
  });
}

/** The names that every script has, but for `print`, which belongs to one run. */
export const UNIVERSE: Readonly<Record<string, Value>> = {
  None: null,
  True: true,
  False: false,
  ...builtins({
    abs: ['x, /', abs],
    all: ['iterable, /', (iterable) => loop(iterable, (item) => (truth(item) ? undefined : false)) ?? true],
    any: ['iterable, /', (iterable) => loop(iterable, (item) => (truth(item) ? true : undefined)) ?? false],
    bool: ['x?, /', (value = false) => truth(value)],
    bytes: ['x, /', toBytes],
    chr: ['i, /', (code) => fromCodePoint(expectSmallInt(code))],
    dict: ['pairs?, /, **named', (pairs, named: Dict) => updateDict(new Dict(), pairs, named)],
    dir: ['x, /', (object) => new List(attributeNames(object))],
    enumerate: ['iterable, /, start?', enumerate],
    fail: ['*args, sep?', (separator, args: Tuple) => fail(message(separator, args))],
    float: ['x?, /', toFloat],
    getattr: ['x, name, default?, /', getattr],
    hasattr: ['x, name, /', (object, name) => attributeNames(object).includes(expectString(name, 'name'))],
    hash: ['x, /', hash],
    int: ['x, base?', toInt],
    len: ['x, /', (value) => lengthOf(value) ?? fail(`value of type ${typeName(value)} has no len`)],
    list: ['iterable?, /', (iterable) => new List(itemsOf(iterable))],
    max: ['*args, key?', (key = null, args: Tuple) => extreme(1, key, args)],
    min: ['*args, key?', (key = null, args: Tuple) => extreme(-1, key, args)],
    ord: ['s, /', ord],
    range: ['start_or_stop, stop?, step?, /', range],
    repr: ['x, /', (value) => repr(value)],
    reversed: ['iterable, /', (iterable) => new List(collect(iterable).reverse())],
    set: ['iterable?, /', (iterable) => ValueSet.of(itemsOf(iterable))],
    sorted: ['iterable, key?, reverse?', sorted],
    str: ['x, /', str],
    tuple: ['iterable?, /', (iterable) => new Tuple(itemsOf(iterable))],
    type: ['x, /', typeName],
    zip: ['*iterables', zip],
  }),
};
