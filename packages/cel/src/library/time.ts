import { fail } from '../values/failures';
import type { Meter } from '../values/meter';
import { Duration, type Int, int, Timestamp } from '../values/values';
import type { Functions } from './library';

const MILLISECOND = 1_000_000n;
const SECOND = 1000n * MILLISECOND;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};
/** The years 1 to 9999. */
const [EARLIEST, END] = [-62_135_596_800n * SECOND, 253_402_300_800n * SECOND];
const MOST_CHARACTERS = 200;
const DAY = 86_400_000;
const DATE_WORK = 30;
const ZONE_WORK = 3000;

function duration(nanos: bigint): Duration {
  return new Duration(BigInt(int(nanos)));
}

function timestamp(nanos: bigint): Timestamp {
  return nanos >= EARLIEST && nanos < END ? new Timestamp(nanos) : fail('timestamp overflow');
}

function floorDivide(value: bigint, unit: bigint): bigint {
  return value / unit - (value % unit < 0n ? 1n : 0n);
}

export function parseDuration(text: string): Duration {
  const invalid = (): never => fail("type conversion error from 'string' to 'google.protobuf.Duration'");
  if (text.length > MOST_CHARACTERS || !/^[+-]?(0|((\d+(\.\d*)?|\.\d+)([nuµμm]?s|m|h))+)$/.test(text)) invalid();
  let nanos = 0n;
  for (const [, whole = '', fraction = '', unit = ''] of text.matchAll(/(\d*)\.?(\d*)([nuµμm]?s|m|h)/g))
    nanos += (BigInt(whole + fraction) * (UNITS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
  if (text.startsWith('-')) nanos = -nanos;
  return nanos === BigInt.asIntN(64, nanos) ? new Duration(nanos) : invalid();
}

function parseTimestamp(text: string): Timestamp {
  const [, local = '', fraction = '', zone = ''] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,99}))?(Z|[+-]\d\d:\d\d)$/.exec(text) ?? [];
  const millis = Date.parse(local + zone);
  // JavaScript takes 30 February as a day in March.
  if (Number.isNaN(millis) || !new Date(`${local}Z`).toISOString().startsWith(local))
    fail("type conversion error from 'string' to 'google.protobuf.Timestamp'");
  return timestamp(BigInt(millis) * MILLISECOND + BigInt(fraction.padEnd(9, '0').slice(0, 9)));
}

function fractionOf(nanos: bigint): string {
  return `.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '');
}

export function formatTimestamp({ value }: Timestamp): string {
  const seconds = floorDivide(value, SECOND);
  return `${new Date(Number(seconds) * 1000).toISOString().slice(0, 19)}${fractionOf(value - seconds * SECOND)}Z`;
}

export function formatDuration({ value }: Duration): string {
  const size = value < 0n ? -value : value;
  return `${value < 0n ? '-' : ''}${size / SECOND}${fractionOf(size % SECOND)}s`;
}

/** A date whose UTC fields are those of the time in a zone. */
function dateIn({ value }: Timestamp, zone: string, meter: Meter): Date {
  const millis = Number(floorDivide(value, MILLISECOND));
  const isOffset = zone.includes(':');
  meter.exert(isOffset ? DATE_WORK : ZONE_WORK);
  const [, sign, hours = 0, minutes = 0] =
    /([+-]?)(\d\d?):(\d\d)/.exec(isOffset ? zone.slice(0, 6) : offsetOf(zone, millis)) ?? [];
  return new Date(millis + (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000);
}

function offsetOf(timeZone: string, millis: number): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: timeZone || 'UTC', timeZoneName: 'longOffset' }).format(millis);
  } catch {
    return fail(`unknown time zone ${timeZone}`);
  }
}

const DATE_PARTS: Readonly<Record<string, (date: Date) => number>> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

export const TIME: Functions = {
  'duration(string): duration': parseDuration,
  'duration(duration): duration': (value: Duration) => value,
  'timestamp(string): timestamp': parseTimestamp,
  'timestamp(int): timestamp': (seconds: Int) => timestamp(BigInt(seconds) * SECOND),
  'timestamp(timestamp): timestamp': (value: Timestamp) => value,
  'int(timestamp): int': ({ value }: Timestamp) => int(floorDivide(value, SECOND)),
  'int(duration): int': ({ value }: Duration) => int(value),
  '+(duration, duration): duration': (a: Duration, b: Duration) => duration(a.value + b.value),
  '+(timestamp, duration): timestamp': (a: Timestamp, b: Duration) => timestamp(a.value + b.value),
  '+(duration, timestamp): timestamp': (a: Duration, b: Timestamp) => timestamp(a.value + b.value),
  '-(duration, duration): duration': (a: Duration, b: Duration) => duration(a.value - b.value),
  '-(timestamp, duration): timestamp': (a: Timestamp, b: Duration) => timestamp(a.value - b.value),
  '-(timestamp, timestamp): duration': (a: Timestamp, b: Timestamp) => duration(a.value - b.value),
  'duration.getHours(): int': ({ value }: Duration) => int(value / (3600n * SECOND)),
  'duration.getMinutes(): int': ({ value }: Duration) => int(value / (60n * SECOND)),
  'duration.getSeconds(): int': ({ value }: Duration) => int(value / SECOND),
  'duration.getMilliseconds(): int': ({ value }: Duration) => int(value / MILLISECOND),
  ...Object.fromEntries(
    Object.entries(DATE_PARTS).flatMap(([name, part]) => [
      [`timestamp.${name}(): int`, (time: Timestamp, meter: Meter) => part(dateIn(time, '00:00', meter))],
      [
        `timestamp.${name}(string): int`,
        (time: Timestamp, zone: string, meter: Meter) => part(dateIn(time, zone, meter)),
      ],
    ]),
  ),
};
