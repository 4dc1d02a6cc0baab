import { fail } from '../values/failures';
import type { Meter } from '../values/meter';
import {
  type CelValue,
  type Double,
  Duration,
  double,
  fromDouble,
  type Int,
  int,
  numberIn,
  Timestamp,
  TypeValue,
  typeOf,
  Uint,
  uint,
} from '../values/values';
import { type Functions, forTypes } from './library';
import { formatDuration, formatTimestamp } from './time';

const FULL_NAMES: Readonly<Record<string, string>> = {
  duration: 'google.protobuf.Duration',
  optional: 'optional_type',
  timestamp: 'google.protobuf.Timestamp',
};

/** What `string()` gives for a scalar. */
export function textOf(value: CelValue): string | undefined {
  if (typeof value === 'string' || typeof value === 'boolean') return String(value);
  if (value instanceof Timestamp) return formatTimestamp(value);
  if (value instanceof Duration) return formatDuration(value);
  const number = numberIn(value);
  if (number === undefined) return undefined;
  return typeOf(value) === 'double' ? formatDouble(Number(number)) : String(number);
}

/** As Go's `%g`. */
function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6 ? String(value) : withLongExponent(value.toExponential());
}

export function withLongExponent(text: string): string {
  return text.replace(/(?<=e[+-])\d$/, '0$&');
}

function cannot(type: string): never {
  return fail(`type conversion error from 'string' to '${type}'`);
}

function parseWhole(text: string, type: 'int' | 'uint'): bigint {
  const value = (type === 'int' ? /^[+-]?\d{1,99}$/ : /^\d{1,99}$/).test(text) ? BigInt(text) : cannot(type);
  return value === (type === 'int' ? BigInt.asIntN : BigInt.asUintN)(64, value) ? value : cannot(type);
}

function parseDouble(text: string): Double {
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  const isNumber = /^[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})(e[+-]?\d{1,9})?$/i.test(text);
  return isNumber && Number.isFinite(Number(text)) ? double(Number(text)) : cannot('double');
}

export function decode(bytes: Uint8Array, meter: Meter): string {
  meter.exert(30 + bytes.length / 4);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return fail('invalid UTF-8 in bytes, cannot convert to string');
  }
}

export const CONVERSIONS: Functions = {
  ...forTypes('bool bytes double int string uint', { '$($): $': (value: CelValue) => value }),
  ...forTypes('bool double int uint duration timestamp', {
    'string($): string': (value: CelValue) => textOf(value) ?? '',
  }),
  'string(bytes): string': decode,
  'bytes(string): bytes': (text: string, meter: Meter) => {
    meter.exert(30 + text.length / 4);
    return new TextEncoder().encode(text);
  },
  'bool(string): bool': (text: string) =>
    /^(1|t|T|true|True|TRUE)$/.test(text) || (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : cannot('bool')),
  'int(uint): int': ({ value }: Uint) => int(value),
  'int(double): int': (value: Double) =>
    Math.abs(fromDouble(value)) < 2 ** 63 ? int(BigInt(Math.trunc(fromDouble(value)))) : fail('integer overflow'),
  'int(string): int': (text: string) => int(parseWhole(text, 'int')),
  'uint(int): uint': (value: Int) => uint(BigInt(value)),
  'uint(double): uint': (value: Double) => {
    const real = fromDouble(value);
    return uint(real >= 0 && real < Infinity ? BigInt(Math.trunc(real)) : -1n);
  },
  'uint(string): uint': (text: string) => new Uint(parseWhole(text, 'uint')),
  'double(int): double': (value: Int) => double(Number(value)),
  'double(uint): double': ({ value }: Uint) => double(Number(value)),
  'double(string): double': parseDouble,
  'dyn(T): dyn': (value: CelValue) => value,
  'type(T): type': (value: CelValue) => new TypeValue(FULL_NAMES[typeOf(value)] ?? typeOf(value)),
};
