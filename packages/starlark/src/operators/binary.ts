import { allocate, allocateText, SIZE } from '../budget';
import { fail } from '../errors';
import type { ArithmeticOperator, BinaryOperator, UnaryOperator } from '../syntax/ast';
import { compare, equals, indexOf } from '../values/compare';
import { truncate } from '../values/int';
import { collect, isIterable, truth } from '../values/iterate';
import { findText } from '../values/search';
import { Dict, isHashable, ValueSet } from '../values/table';
import {
  Bytes,
  Float,
  type Int,
  isInt,
  isNumeric,
  isSequence,
  List,
  Range,
  Tuple,
  typeName,
  type Value,
} from '../values/value';
import { arithmetic } from './arithmetic';
import { interpolate } from './interpolate';
import { combineSets, isSubset, type SetOperator, updateSet } from './sets';

type Operation = (left: Value, right: Value) => Value;

function unknown(operator: string, left: Value, right: Value): never {
  return fail(`unknown binary op: ${typeName(left)} ${operator} ${typeName(right)}`);
}

export function unary(operator: UnaryOperator, operand: Value): Value {
  if (operator === 'not') return !truth(operand);
  if (isInt(operand)) return operator === '+' ? operand : calculate('-', operator === '~' ? -1 : 0, operand);
  if (operand instanceof Float && operator !== '~') return calculate('*', operator === '-' ? -1 : 1, operand);
  return fail(`unknown unary op: ${operator} ${typeName(operand)}`);
}

export function binaryOperation(operator: BinaryOperator): Operation {
  switch (operator) {
    case '==':
      return equals;
    case '!=':
      return (left, right) => !equals(left, right);
    case '<':
      return (left, right) => order(operator, left, right) < 0;
    case '<=':
      return (left, right) => order(operator, left, right) <= 0;
    case '>':
      return (left, right) => order(operator, left, right) > 0;
    case '>=':
      return (left, right) => order(operator, left, right) >= 0;
    case 'in':
      return (left, right) => contains(right, left);
    case 'not in':
      return (left, right) => !contains(right, left);
    default:
      return (left, right) => calculate(operator, left, right);
  }
}

/** NaN for sets of which neither holds the other, so that every comparison is false. */
function order(operator: string, left: Value, right: Value): number {
  if (!(left instanceof ValueSet && right instanceof ValueSet)) return compare(left, right, operator);
  return isSubset(left, right) || isSubset(right, left) ? left.size - right.size : Number.NaN;
}

function contains(container: Value, item: Value): boolean {
  // In starlark-go an unhashable key is simply not in a dict, though looking it up is an error.
  if (container instanceof Dict) return isHashable(item) && container.has(item);
  if (container instanceof ValueSet) return container.has(item);
  if (isSequence(container)) return indexOf(container.items, item) >= 0;
  if (typeof container === 'string') {
    if (typeof item !== 'string') fail(`'in <string>' requires string as left operand, not ${typeName(item)}`);
    return findText(container, item) >= 0;
  }
  if (container instanceof Bytes) {
    if (item instanceof Bytes) return contains(container.binary, item.binary);
    if (!isInt(item)) fail(`'in bytes' requires bytes or int as left operand, not ${typeName(item)}`);
    if (item < 0 || item > 255) fail('int in bytes: out of range');
    return contains(container.binary, String.fromCharCode(Number(item)));
  }
  if (!(container instanceof Range)) return unknown('in', item, container);
  if (!isNumeric(item)) fail(`'in <range>' requires integer as left operand, not ${typeName(item)}`);
  const index = (Number(item instanceof Float ? truncate(item.value) : item) - container.start) / container.step;
  return Number.isInteger(index) && index >= 0 && index < container.length && equals(container.at(index), item);
}

function isSetOperator(operator: string): operator is SetOperator {
  return '|&-^'.includes(operator);
}

function calculate(operator: ArithmeticOperator, left: Value, right: Value): Value {
  let result: Value | undefined;
  if (isNumeric(left) && isNumeric(right)) result = arithmetic(operator, left, right);
  else if (operator === '+') result = concatenate(left, right);
  else if (operator === '*' && isInt(right)) result = repeat(left, right);
  else if (operator === '*' && isInt(left)) result = repeat(right, left);
  else if (operator === '%' && typeof left === 'string') result = interpolate(left, right);
  else if (operator === '|' && left instanceof Dict && right instanceof Dict) {
    result = new Dict().setAll(left).setAll(right);
  } else if (left instanceof ValueSet && right instanceof ValueSet && isSetOperator(operator)) {
    result = combineSets(operator, left, right);
  }
  return result ?? unknown(operator, left, right);
}

/** The operation of `left op= right`, which changes a mutable `left` in place. */
export function calculateInPlace(operator: ArithmeticOperator, left: Value, right: Value): Value {
  if (typeof left !== 'object') return calculate(operator, left, right);
  if (operator === '+' && left instanceof List && isIterable(right)) return extend(left, right);
  if (operator === '|' && left instanceof Dict && right instanceof Dict) return left.setAll(right);
  if (left instanceof ValueSet && right instanceof ValueSet && isSetOperator(operator)) {
    return updateSet(operator, left, right);
  }
  return calculate(operator, left, right);
}

export function extend(list: List, iterable: Value): List {
  list.checkMutable('extend');
  for (const item of collect(iterable)) list.items.push(item);
  return list;
}

function concatenate(left: Value, right: Value): Value | undefined {
  if (typeof left === 'string' && typeof right === 'string') {
    allocateText(left.length + right.length);
    return left + right;
  }
  if (left instanceof Bytes && right instanceof Bytes)
    return new Bytes(concatenate(left.binary, right.binary) as string);
  if (!isSequence(left) || !isSequence(right) || left.type !== right.type) return undefined;
  const items = left.items.concat(right.items);
  return left instanceof List ? new List(items) : new Tuple(items);
}

function repeat(value: Value, times: Int): Value | undefined {
  const count = Math.min(Math.max(0, Number(times)), Number.MAX_SAFE_INTEGER);
  if (typeof value === 'string') {
    allocateText(value.length * count);
    return value.repeat(count);
  }
  if (value instanceof Bytes) return new Bytes(repeat(value.binary, times) as string);
  if (!isSequence(value)) return undefined;
  const length = value.items.length * count;
  allocate(SIZE.element * length);
  const items: Value[] = [];
  while (items.length < length) for (const item of value.items) items.push(item);
  return value instanceof List ? new List(items) : new Tuple(items);
}
