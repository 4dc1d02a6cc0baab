import { allocate, allocateText, paid, SIZE, spend } from '../budget';
import { fail } from '../errors';
import { expectInt } from '../values/expect';
import { lengthOf } from '../values/iterate';
import { briefRepr } from '../values/repr';
import { Dict, Table } from '../values/table';
import { Bytes, isSequence, List, Range, Tuple, typeName, type Value, View } from '../values/value';

/** The position that `index` names; a negative one counts from the end. */
export function position(object: Value, index: Value, length: number): number {
  const given = typeof index === 'number' ? index : Number(expectInt(index, `${typeName(object)} index`));
  if (given >= -length && given < length) return given < 0 ? given + length : given;
  const type = typeName(object);
  if (length === 0) fail(`index ${given} out of range: empty ${type}`);
  return fail(`${type} index ${given} out of range [${-length}:${length - 1}]`);
}

/** A bound of a slice: None gives `fallback`, and anything else is brought within `lowest` and `lowest + length`. */
export function bound(index: Value, length: number, fallback: number, lowest = 0): number {
  if (index === null) return fallback;
  const given = Number(expectInt(index, 'slice bound'));
  return Math.max(lowest, Math.min(given < 0 ? given + length : given, lowest + length));
}

export function getItem(object: Value, index: Value): Value {
  if (object instanceof Dict) {
    const value = object.get(index);
    return value === undefined ? fail(`key ${briefRepr(index)} not in dict`) : value;
  }
  if (isSequence(object)) return object.items[position(object, index, object.items.length)] ?? null;
  if (typeof object === 'string') return object.charAt(position(object, index, object.length));
  if (object instanceof Bytes)
    return new Bytes(paid(object.binary.charAt(position(object, index, object.binary.length))));
  if (object instanceof Range) return object.at(position(object, index, object.length));
  if (object instanceof View && object.indexed)
    return object.indexed.at(position(object, index, object.indexed.length));
  return fail(`unhandled index operation ${typeName(object)}[${typeName(index)}]`);
}

export function setItem(object: Value, index: Value, value: Value): void {
  if (object instanceof Dict) object.set(index, value);
  else if (object instanceof List) {
    object.checkMutable('assign to element of');
    object.items[position(object, index, object.items.length)] = value;
  } else fail(`${typeName(object)} value does not support item assignment`);
}

export function getSlice(object: Value, from: Value, to: Value, by: Value): Value {
  const length = lengthOf(object);
  if (length === undefined || object instanceof Table || object instanceof View)
    fail(`invalid slice operand ${typeName(object)}`);
  if (object instanceof Bytes) return new Bytes(getSlice(object.binary, from, to, by) as string);
  const stride = by === null ? 1 : Number(expectInt(by, 'slice step'));
  if (stride === 0) fail('zero is not a valid slice step');
  const step = Math.sign(stride) * Math.min(Math.abs(stride), Number.MAX_SAFE_INTEGER);
  const start = step > 0 ? bound(from, length, 0) : bound(from, length, length - 1, -1);
  const stop = step > 0 ? bound(to, length, length) : bound(to, length, -1, -1);
  const count = Math.max(0, Math.ceil((stop - start) / step));
  if (object instanceof Range) return new Range(object.at(start), object.at(count ? stop : start), object.step * step);

  function pick<T>(source: ArrayLike<T>): T[] {
    spend(count);
    const picked: T[] = [];
    for (let index = 0; index < count; index++) picked.push(source[start + index * step] as T);
    return picked;
  }

  if (isSequence(object)) return object instanceof List ? new List(pick(object.items)) : new Tuple(pick(object.items));
  const text = object as string;
  allocateText(count);
  if (step === 1) return text.slice(start, start + count);
  allocate(SIZE.element * count);
  return pick(text).join('');
}
