import { Boxed, double, type Functions, fail, forTypes, type Int, int, order } from '@veranda/cel';
import { NANOS, parseQuantity } from '../../quantity';
import { comparisons, parsers } from './parsers';

class Amount extends Boxed<bigint> {
  readonly type = 'Quantity';
  readonly isInteger: boolean;

  constructor(nanos: bigint, isWhole: boolean) {
    super(nanos);
    this.isInteger = isWhole && nanos / NANOS === BigInt.asIntN(64, nanos / NANOS);
  }
}

function read(text: string): Amount | undefined {
  const quantity = parseQuantity(text);
  return quantity && new Amount(quantity.nanos, quantity.isWhole);
}

function adding(sign: bigint): (a: Amount, b: Amount | Int) => Amount {
  return (a, given) => {
    const b = given instanceof Amount ? given : new Amount(BigInt(given) * NANOS, true);
    return new Amount(a.value + sign * b.value, a.isInteger && b.isInteger);
  };
}

const FAULT = "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";

export const QUANTITIES: Functions = {
  ...parsers('quantity(string): Quantity', 'isQuantity', read, (text) =>
    /^[+-]?[\d.]*[eEinumkKMGTP]+[+-]?\d*$/.test(text) ? "unable to parse quantity's suffix" : FAULT,
  ),
  ...comparisons('Quantity', (a: Amount, b: Amount) => order(a.value, b.value)),
  ...forTypes('Quantity int', { 'Quantity.add($): Quantity': adding(1n), 'Quantity.sub($): Quantity': adding(-1n) }),
  'sign(Quantity): int': ({ value }: Amount) => order(value, 0n),
  'Quantity.isInteger(): bool': ({ isInteger }: Amount) => isInteger,
  'Quantity.asInteger(): int': ({ value, isInteger }: Amount) =>
    isInteger ? int(value / NANOS) : fail('cannot convert value to integer'),
  'Quantity.asApproximateFloat(): double': ({ value }: Amount) => double(Number(`${value}e-9`)),
};
