import { allocate, SIZE, spend } from '../budget';
import { fail } from '../errors';
import { Table } from './table';
import { Bytes, Float, isSequence, Mutable, Range, typeName, type Value, View } from './value';

export function lengthOf(value: Value): number | undefined {
  if (typeof value === 'string' || value instanceof Range) return value.length;
  if (isSequence(value)) return value.items.length;
  if (value instanceof Table) return value.size;
  if (value instanceof View) return value.indexed?.length;
  return value instanceof Bytes ? value.binary.length : undefined;
}

export function truth(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  return value instanceof Float ? value.value !== 0 : lengthOf(value) !== 0;
}

export function isIterable(value: Value): boolean {
  return isSequence(value) || value instanceof Table || value instanceof Range || value instanceof View;
}

function* rangeItems(range: Range): Iterable<Value> {
  for (let index = 0; index < range.length; index++) yield range.at(index);
}

function* tableKeys(table: Table): Iterable<Value> {
  for (const { key } of table.entries()) yield key;
}

/** The caller pays for the steps, and must not let the value change meanwhile. */
export function elements(value: Value): Iterable<Value> {
  if (isSequence(value)) return value.items;
  if (value instanceof Range) return rangeItems(value);
  if (value instanceof Table) return tableKeys(value);
  if (value instanceof View) return value.iterate();
  return fail(`${typeName(value)} value is not iterable${typeof value === 'string' ? '; use .elems()' : ''}`);
}

/** Visits elements until `visit` returns something, and returns that. The value cannot change meanwhile. */
export function loop<T>(value: Value, visit: (item: Value) => T | undefined): T | undefined {
  const mutable = value instanceof Mutable ? value : undefined;
  if (mutable) mutable.loops++;
  try {
    for (const item of elements(value)) {
      spend(2);
      const result = visit(item);
      if (result !== undefined) return result;
    }
    return undefined;
  } finally {
    if (mutable) mutable.loops--;
  }
}

/** A fresh array of the elements. */
export function collect(value: Value): Value[] {
  const source = elements(value);
  const length = lengthOf(value);
  // A known length is paid for at once, so that a huge range is refused before any work.
  allocate(SIZE.element * (length ?? 0));
  const items: Value[] = [];
  for (const item of source) {
    spend(1);
    if (length === undefined) allocate(SIZE.element);
    items.push(item);
  }
  return items;
}
