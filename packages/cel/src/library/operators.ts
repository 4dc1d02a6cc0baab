import { compare, equal, includes } from '../values/compare';
import { fail } from '../values/failures';
import { type CelMap, lookUp } from '../values/maps';
import { type Meter, scanCost } from '../values/meter';
import {
  type CelValue,
  type Double,
  double,
  fromDouble,
  type Int,
  int,
  type List,
  type Uint,
  uint,
} from '../values/values';
import { type Functions, forTypes, ORDERED } from './library';

const WHOLE: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => (b === 0n ? fail('division by zero') : a / b),
  '%': (a, b) => (b === 0n ? fail('modulus by zero') : a % b),
};

const REAL: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const RELATIONS: Readonly<Record<string, (order: number) => boolean>> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

function arithmetic(): Functions[] {
  return [
    ...Object.entries(WHOLE).map(([name, apply]) => ({
      [`${name}(int, int): int`]: (a: Int, b: Int) => int(apply(BigInt(a), BigInt(b))),
      [`${name}(uint, uint): uint`]: (a: Uint, b: Uint) => uint(apply(a.value, b.value)),
    })),
    ...Object.entries(REAL).map(([name, apply]) => ({
      [`${name}(double, double): double`]: (a: Double, b: Double) => double(apply(fromDouble(a), fromDouble(b))),
    })),
  ];
}

function relations(): Functions[] {
  return Object.entries(RELATIONS).flatMap(([name, holds]) => {
    const run = (a: CelValue, b: CelValue, meter: Meter): boolean => holds(compare(a, b, meter));
    const mixed = ['int', 'uint', 'double'].map((type) =>
      forTypes('int uint double', { [`${name}(${type}, $): bool`]: run }),
    );
    return [forTypes(ORDERED, { [`${name}($, $): bool`]: run }), ...mixed];
  });
}

/** Spends the cost of reading so many characters, of which every call has paid 1. */
export function scan(length: number, meter: Meter): void {
  meter.spend(Math.max(0, scanCost(length) - 1));
}

function isEqual(a: CelValue, b: CelValue, meter: Meter): boolean {
  if (typeof a === 'string' && typeof b === 'string') scan(Math.min(a.length, b.length), meter);
  return equal(a, b, meter);
}

export const OPERATORS: Functions = Object.assign({}, ...arithmetic(), ...relations(), {
  '!(bool): bool': (value: boolean) => !value,
  '-(int): int': (value: Int) => int(-BigInt(value)),
  '-(double): double': (value: Double) => double(-fromDouble(value)),
  '==(T, T): bool': isEqual,
  '!=(T, T): bool': (a: CelValue, b: CelValue, meter: Meter) => !isEqual(a, b, meter),
  'in(T, list(T)): bool': (item: CelValue, list: List, meter: Meter) => includes(list, item, meter),
  'in(K, map(K, V)): bool': (key: CelValue, map: CelMap) => lookUp(map, key) !== undefined,
  '+(string, string): string': (a: string, b: string, meter: Meter) => {
    scan(a.length + b.length, meter);
    return a + b;
  },
  '+(bytes, bytes): bytes': (a: Uint8Array, b: Uint8Array, meter: Meter) => {
    scan(a.length + b.length, meter);
    const both = new Uint8Array(a.length + b.length);
    both.set(a);
    both.set(b, a.length);
    return both;
  },
  '+(list(T), list(T)): list(T)': (a: List, b: List, meter: Meter) => {
    meter.exert(a.length + b.length);
    return a.concat(b);
  },
});
