import { descend, scan } from '../budget';
import { fail } from '../errors';
import { Struct } from './struct';
import { Table } from './table';
import { Bytes, Float, type Int, isNumeric, isSequence, Range, typeName, type Value } from './value';

export function equals(left: Value, right: Value, depth = 0): boolean {
  if (typeof left === 'string') {
    if (typeof right === 'string' && left.length === right.length) scan(left.length >> 3);
    return left === right;
  }
  if (left === right) return true;
  if (isNumeric(left)) return isNumeric(right) && compareNumbers(left, right) === 0;
  if (typeof left !== 'object' || left === null || left.type !== typeName(right)) return false;
  const inner = descend(depth);
  if (isSequence(left) && isSequence(right)) {
    return left.items.length === right.items.length && firstDifference(left.items, right.items, inner) < 0;
  }
  if (left instanceof Table && right instanceof Table) return tablesEqual(left, right, inner);
  if (left instanceof Bytes && right instanceof Bytes) return equals(left.binary, right.binary);
  if (left instanceof Range && right instanceof Range) {
    const { length } = left;
    return (
      length === right.length && (length < 1 || left.start === right.start) && (length < 2 || left.step === right.step)
    );
  }
  if (left instanceof Struct && right instanceof Struct && left.label === undefined) {
    const [ours, theirs] = [left.entries().flat(), right.entries().flat()];
    return ours.length === theirs.length && firstDifference(ours, theirs, inner) < 0;
  }
  return false;
}

function tablesEqual(left: Table, right: Table, depth: number): boolean {
  if (left.size !== right.size) return false;
  for (const { key, value } of left.entries()) {
    const other = right.get(key);
    if (other === undefined || !equals(value, other, depth)) return false;
  }
  return true;
}

/** Looks only as far as the shorter one goes. */
function firstDifference(left: readonly Value[], right: readonly Value[], depth: number): number {
  const length = Math.min(left.length, right.length);
  for (let index = 0; index < length; index++) {
    scan(1);
    if (!equals(left[index] ?? null, right[index] ?? null, depth)) return index;
  }
  return -1;
}

/** Negative, zero or positive. `operator` only serves the message for values that have no order. */
export function compare(left: Value, right: Value, operator = '<', depth = 0): number {
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right);
  if (typeof left === 'string' && typeof right === 'string') {
    scan(Math.min(left.length, right.length));
    return left < right ? -1 : Number(left > right);
  }
  if (typeof left === 'boolean' && typeof right === 'boolean') return Number(left) - Number(right);
  if (left instanceof Bytes && right instanceof Bytes) return compare(left.binary, right.binary);
  if (isSequence(left) && isSequence(right) && left.type === right.type) {
    const inner = descend(depth);
    const index = firstDifference(left.items, right.items, inner);
    if (index < 0) return left.items.length - right.items.length;
    return compare(left.items[index] ?? null, right.items[index] ?? null, operator, inner);
  }
  return fail(`${typeName(left)} ${operator} ${typeName(right)} not implemented`);
}

/** Exact between ints and floats. NaN equals itself and is above everything else. */
function compareNumbers(left: Int | Float, right: Int | Float): number {
  const a = left instanceof Float ? left.value : left;
  const b = right instanceof Float ? right.value : right;
  if (a < b) return -1;
  return a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

export function indexOf(items: readonly Value[], wanted: Value, start = 0, end = items.length): number {
  for (let index = start; index < end; index++) {
    scan(1);
    if (equals(items[index] ?? null, wanted)) return index;
  }
  return -1;
}
