import { allocate, scan, spend } from '../budget';
import { exceed, fail } from '../errors';
import { Float, type Int } from './value';

export const MAX_INT_BITS = 65_536;

const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);
// A bigint does not tell its length, but comparing it with one of another length takes constant time.
const SIZE_CLASSES = [256, 4096, MAX_INT_BITS].map((bits) => {
  const bound = 1n << BigInt(bits);
  return { bytes: bits / 8, above: -bound, below: bound };
});
const RADIX_PREFIXES = new Map(Object.entries({ '0b': 2, '0o': 8, '0x': 16 }));

function byteSize(value: bigint): number {
  const size = SIZE_CLASSES.find(({ above, below }) => above < value && value < below);
  return size?.bytes ?? exceed(`an int grew beyond ${MAX_INT_BITS} bits`);
}

export function fromBigInt(value: bigint): Int {
  if (-MAX_SAFE <= value && value <= MAX_SAFE) return Number(value);
  allocate(byteSize(value));
  return value;
}

/** Pays for one operation on the int. */
export function toBigInt(value: Int): bigint {
  spend(typeof value === 'bigint' ? byteSize(value) : 2);
  return BigInt(value);
}

export function intText(value: Int, radix = 10): string {
  return (typeof value === 'number' ? value : toBigInt(value)).toString(radix);
}

export function truncate(value: number): Int {
  if (!Number.isFinite(value)) fail(`cannot convert float ${Number.isNaN(value) ? 'NaN' : 'infinity'} to integer`);
  const whole = Math.trunc(value) + 0;
  return Number.isSafeInteger(whole) ? whole : fromBigInt(BigInt(whole));
}

export function toDouble(value: Int | Float): number {
  if (value instanceof Float) return value.value;
  const double = Number(value);
  return Number.isFinite(double) ? double : fail('int too large to convert to float');
}

/** Reads an int with an optional sign and radix prefix. Base 0 means that the prefix decides. */
export function parseDigits(text: string, base: number): Int | undefined {
  scan(text.length);
  let digits = text.replace(/^[+-]/, '').toLowerCase();
  let radix = base || 10;
  const prefixed = RADIX_PREFIXES.get(digits.slice(0, 2));
  if (prefixed && (base === 0 || base === prefixed)) [digits, radix] = [digits.slice(2), prefixed];
  else if (base === 0 && /^0+[^0]/.test(digits)) return undefined;
  if (!/^[+-]?[\da-zA-Z]+$/.test(text) || digits === '') return undefined;

  let value: Int = 0;
  // Ten digits of any base fit a safe integer.
  for (let start = 0; start < digits.length; start += 10) {
    const chunk = digits.slice(start, start + 10);
    for (const digit of chunk) if (Number.isNaN(Number.parseInt(digit, radix))) return undefined;
    const part = Number.parseInt(chunk, radix);
    if (start === 0) value = part;
    else value = toBigInt(value) * BigInt(radix) ** BigInt(chunk.length) + BigInt(part);
  }
  const signed = text[0] === '-' ? -value : value;
  return typeof signed === 'bigint' ? fromBigInt(signed) : signed + 0;
}
