import { fail } from '../errors';
import { builtin } from '../values/builtin';
import { wrongType } from '../values/expect';
import { toDouble, truncate } from '../values/int';
import { namespace } from '../values/struct';
import { Float, isInt, isNumeric, type Value } from '../values/value';

function expectDouble(value: Value): number {
  return isNumeric(value) ? toDouble(value) : wrongType(value, 'float or int');
}

function copysign(magnitude: number, sign: number): number {
  return sign < 0 || Object.is(sign, -0) ? -Math.abs(magnitude) : Math.abs(magnitude);
}

/** The remainder of IEEE 754: the quotient is rounded to the nearest integer, and a tie to even. */
function remainder(x: number, y: number): number {
  const divisor = Math.abs(y);
  let rest = Math.abs(x) % (2 * divisor);
  if (2 * rest > divisor) {
    rest -= divisor;
    if (2 * rest >= divisor) rest -= divisor;
  }
  return copysign(1, x) * rest;
}

/** Exact for whole numbers. Otherwise Stirling's series, after stepping up to where it is accurate. */
function gamma(x: number): number {
  if (x === 0) return 1 / x;
  if (x > 172) return Infinity;
  if (x < 0) return Number.isInteger(x) ? Number.NaN : Math.PI / (Math.sin(Math.PI * (x % 2)) * gamma(1 - x));
  if (Number.isInteger(x)) return x === 1 ? 1 : (x - 1) * gamma(x - 1);
  if (x < 20) return gamma(x + 1) / x;
  const series = [12, -360, 1260, -1680, 1188].reduce((sum, divisor, k) => sum + 1 / (divisor * x ** (2 * k + 1)), 0);
  const root = x ** (x / 2 - 0.25);
  return root * Math.exp(-x) * root * Math.sqrt(2 * Math.PI) * Math.exp(series);
}

const { acos, acosh, asin, asinh, atan, atan2, atanh, cos, cosh, exp, hypot, sin, sinh, sqrt, tan, tanh } = Math;

const OF_ONE: Record<string, (x: number) => number> = {
  ...{ acos, acosh, asin, asinh, atan, atanh, cos, cosh, exp, gamma, sin, sinh, sqrt, tan, tanh },
  degrees: (x) => (360 * x) / (2 * Math.PI),
  fabs: Math.abs,
  radians: (x) => (2 * Math.PI * x) / 360,
  round: (x) => copysign(Math.round(Math.abs(x)), x),
};

const OF_TWO: Record<string, (x: number, y: number) => number> = {
  ...{ atan2, copysign, hypot, remainder },
  mod: (x, y) => x % y,
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
};

function log(x: Value, base: Value = new Float(Math.E)): Value {
  if (expectDouble(base) === 1) fail('division by zero');
  return new Float(Math.log(expectDouble(x)) / Math.log(expectDouble(base)));
}

export function mathModule(): Value {
  const members: Record<string, Value> = {
    e: new Float(Math.E),
    pi: new Float(Math.PI),
    log: builtin('log', 'x, base?, /', log),
  };
  for (const name of ['ceil', 'floor'] as const) {
    members[name] = builtin(name, 'x, /', (x) => (isInt(x) ? x : truncate(Math[name](expectDouble(x)))));
  }
  for (const [name, compute] of Object.entries(OF_ONE)) {
    members[name] = builtin(name, 'x, /', (x) => new Float(compute(expectDouble(x))));
  }
  for (const [name, compute] of Object.entries(OF_TWO)) {
    members[name] = builtin(name, 'x, y, /', (x, y) => new Float(compute(expectDouble(x), expectDouble(y))));
  }
  return namespace('math', members);
}
