import { ValueSet } from '../values/table';

export type SetOperator = '|' | '&' | '-' | '^';

export function combineSets(operator: SetOperator, left: ValueSet, right: ValueSet): ValueSet {
  if (operator === '|') return new ValueSet().setAll(left).setAll(right);
  const result = ValueSet.of(left.keys().filter((key) => right.has(key) === (operator === '&')));
  return operator === '^' ? result.setAll(combineSets('-', right, left)) : result;
}

export function updateSet(operator: SetOperator, target: ValueSet, other: ValueSet): ValueSet {
  target.checkMutable('update');
  if (operator === '|') return target.setAll(other);
  for (const key of (operator === '&' ? combineSets('-', target, other) : other).keys()) {
    if (target.delete(key) === undefined && operator === '^') target.set(key);
  }
  return target;
}

export function isSubset(left: ValueSet, right: ValueSet): boolean {
  return left.size <= right.size && left.keys().every((key) => right.has(key));
}
