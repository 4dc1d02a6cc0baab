import { Optional } from '../values/compare';
import { fail, noOverload } from '../values/failures';
import { type CelMap, isCelMap, keysOf } from '../values/maps';
import { type Meter, scanCost } from '../values/meter';
import { Boxed, type CelValue, isList, type List } from '../values/values';
import { CONVERSIONS } from './conversions';
import type { Functions, Implementation } from './library';
import { OPERATORS, scan } from './operators';
import { patternFor } from './patterns';
import { TIME } from './time';

/** CEL counts characters, where JavaScript counts UTF-16 units. */
export function charactersOf(text: string, meter: Meter): string | string[] {
  meter.exert(text.length >> 5);
  if (!/[\ud800-\udbff]/.test(text)) return text;
  meter.exert(text.length);
  return [...text];
}

const SIZES: Readonly<Record<string, Implementation>> = {
  'list(T)': (list: List) => list.length,
  string: (text: string, meter: Meter) => charactersOf(text, meter).length,
  'map(K, V)': (map: CelMap, meter: Meter) => keysOf(map, meter).length,
  bytes: (bytes: Uint8Array) => bytes.length,
};

function matches(text: string, pattern: string, meter: Meter): boolean {
  return patternFor(text, pattern, meter).test(text);
}

function isZero(value: CelValue, meter: Meter): boolean {
  if (isList(value) || value instanceof Uint8Array) return value.length === 0;
  return isCelMap(value) ? keysOf(value, meter).length === 0 : !(value instanceof Boxed ? value.value : value);
}

function unwrap(list: List, meter: Meter): List {
  meter.exert(list.length);
  return list
    .map((item) => (item instanceof Optional ? item.value : noOverload()))
    .filter((item) => item !== undefined);
}

const OPTIONALS: Functions = {
  'optional::of(T): optional(T)': (value: CelValue) => new Optional(value),
  'optional::ofNonZeroValue(T): optional(T)': (value: CelValue, meter: Meter) =>
    isZero(value, meter) ? Optional.NONE : new Optional(value),
  'optional::none(): optional(T)': () => Optional.NONE,
  'optional::unwrap(list(optional(T))): list(T)': unwrap,
  'list(optional(T)).unwrapOpt(): list(T)': unwrap,
  'optional(T).hasValue(): bool': ({ value }: Optional) => value !== undefined,
  'optional(T).value(): T': ({ value }: Optional) =>
    value === undefined ? fail('optional.none() dereference') : value,
  // These two are lazy, so the compiler runs them itself.
  'optional(T).or(optional(T)): optional(T)': noOverload,
  'optional(T).orValue(T): T': noOverload,
  'list(T).first(): optional(T)': (list: List) => new Optional(list[0]),
  'list(T).last(): optional(T)': (list: List) => new Optional(list.at(-1)),
};

/** The language itself, with optionals. */
export const STANDARD: Functions = {
  ...OPERATORS,
  ...CONVERSIONS,
  ...TIME,
  ...OPTIONALS,
  ...Object.fromEntries(
    Object.entries(SIZES).flatMap(([type, run]) => [
      [`size(${type}): int`, run],
      [`${type}.size(): int`, run],
    ]),
  ),
  'matches(string, string): bool': matches,
  'string.matches(string): bool': matches,
  'string.contains(string): bool': (text: string, part: string, meter: Meter) => {
    meter.spend(Math.max(0, scanCost(text.length) * scanCost(part.length) - 1));
    return text.includes(part);
  },
  'string.startsWith(string): bool': (text: string, part: string, meter: Meter) => {
    scan(text.length, meter);
    return text.startsWith(part);
  },
  'string.endsWith(string): bool': (text: string, part: string, meter: Meter) => {
    scan(text.length, meter);
    return text.endsWith(part);
  },
};
