import { paid, spend } from '../budget';
import { fail } from '../errors';
import { isOneCodePoint } from '../operators/interpolate';
import { expectSmallInt, wrongType } from '../values/expect';
import { parseDigits, toDouble, truncate } from '../values/int';
import { collect, isIterable } from '../values/iterate';
import { briefRepr } from '../values/repr';
import { encodeUtf8 } from '../values/utf8';
import { Bytes, Float, isInt, isNumeric, typeName, type Value } from '../values/value';

export function toInt(value: Value, base?: Value): Value {
  if (typeof value === 'string') {
    const radix = base === undefined ? 10 : expectSmallInt(base, 'base');
    if (radix !== 0 && (radix < 2 || radix > 36)) fail('base must be an integer >= 2 and <= 36');
    return parseDigits(value, radix) ?? fail(`invalid literal with base ${radix}: ${briefRepr(value)}`);
  }
  if (base !== undefined) fail("can't convert non-string with explicit base");
  if (typeof value === 'boolean') return Number(value);
  if (value instanceof Float) return truncate(value.value);
  return isInt(value) ? value : fail(`cannot convert ${typeName(value)} to int`);
}

export function toFloat(value: Value = 0): Value {
  if (typeof value === 'boolean') return new Float(Number(value));
  if (isNumeric(value)) return new Float(toDouble(value));
  if (typeof value !== 'string') return wrongType(value, 'number or string');
  spend(value.length);
  if (/^[+-]?nan$/i.test(value)) return new Float(Number.NaN);
  if (/^[+-]?inf(inity)?$/i.test(value)) return new Float(value[0] === '-' ? -Infinity : Infinity);
  if (!/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value)) fail(`invalid float literal: ${briefRepr(value)}`);
  return Number.isFinite(Number(value)) ? new Float(Number(value)) : fail('floating-point number too large');
}

export function toBytes(value: Value): Bytes {
  if (value instanceof Bytes) return value;
  if (typeof value === 'string') return new Bytes(encodeUtf8(value));
  if (!isIterable(value)) wrongType(value, 'string, bytes, or iterable of ints');
  const characters = collect(value).map((item, index) => {
    const byte = expectSmallInt(item, `element ${index}`);
    return byte < 0 || byte > 255 ? fail(`element ${index} is ${byte}, out of range`) : String.fromCharCode(byte);
  });
  return new Bytes(paid(characters.join('')));
}

function textOf(value: Value): string {
  if (value instanceof Bytes) return value.binary;
  return typeof value === 'string' ? value : wrongType(value, 'string or bytes');
}

export function ord(value: Value): Value {
  const text = textOf(value);
  return isOneCodePoint(text) ? (text.codePointAt(0) ?? 0) : fail(`want exactly one character in ${briefRepr(value)}`);
}

/** The specification fixes the functions: Java's `hashCode` for strings, and 32-bit FNV-1a for bytes. */
export function hash(value: Value): Value {
  const text = textOf(value);
  const isBytes = value instanceof Bytes;
  spend(text.length);
  let sum = isBytes ? 0x811c9dc5 : 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    sum = isBytes ? Math.imul(sum ^ unit, 0x01000193) >>> 0 : (Math.imul(sum, 31) + unit) | 0;
  }
  return sum;
}
