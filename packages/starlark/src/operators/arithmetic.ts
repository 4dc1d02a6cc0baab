import { allocate, SIZE } from '../budget';
import { fail } from '../errors';
import type { ArithmeticOperator } from '../syntax/ast';
import { fromBigInt, toBigInt, toDouble } from '../values/int';
import { Float, type Int, isInt, type Value } from '../values/value';

const MAX_LEFT_SHIFT = 511;

/** Undefined if the operator does not apply, as with `&` on floats. */
export function arithmetic(operator: ArithmeticOperator, left: Int | Float, right: Int | Float): Value | undefined {
  if (isInt(left) && isInt(right) && operator !== '/') return intArithmetic(operator, left, right);
  const result = floatArithmetic(operator, toDouble(left), toDouble(right));
  allocate(SIZE.element);
  return result === undefined ? undefined : new Float(result);
}

function intArithmetic(operator: Exclude<ArithmeticOperator, '/'>, left: Int, right: Int): Int {
  if (right === 0 && operator === '//') fail('floored division by zero');
  if (right === 0 && operator === '%') fail('integer modulo by zero');
  if (typeof left === 'number' && typeof right === 'number') {
    const result = floatArithmetic(operator, left, right);
    // Adding zero turns -0 into 0.
    if (result !== undefined && Number.isSafeInteger(result)) return result + 0;
  }
  return fromBigInt(bigArithmetic(operator, toBigInt(left), toBigInt(right)));
}

function floatArithmetic(operator: ArithmeticOperator, left: number, right: number): number | undefined {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '/':
      return right === 0 ? fail('floating-point division by zero') : left / right;
    case '//':
      return right === 0 ? fail('floored division by zero') : Math.floor(left / right);
    case '%': {
      if (right === 0) fail('floating-point modulo by zero');
      const remainder = left % right;
      return remainder !== 0 && remainder < 0 !== right < 0 ? remainder + right : remainder;
    }
    default:
      return undefined;
  }
}

function bigArithmetic(operator: Exclude<ArithmeticOperator, '/'>, left: bigint, right: bigint): bigint {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '//':
      return (left - bigArithmetic('%', left, right)) / right;
    case '%':
      return ((left % right) + right) % right;
    case '&':
      return left & right;
    case '|':
      return left | right;
    case '^':
      return left ^ right;
    case '<<':
    case '>>':
      if (right < 0n) fail('negative shift count');
      if (operator === '<<' && right > MAX_LEFT_SHIFT) fail('shift count too large');
      return operator === '<<' ? left << right : left >> right;
  }
}
