import { fail } from '../errors';
import { type Int, isInt, typeName, type Value } from './value';

export function wrongType(value: Value, wanted: string, what?: string): never {
  return fail(`${what ? `for ${what}: ` : ''}got ${typeName(value)}, want ${wanted}`);
}

export function expectString(value: Value, what?: string): string {
  return typeof value === 'string' ? value : wrongType(value, 'string', what);
}

export function expectInt(value: Value, what?: string): Int {
  return isInt(value) ? value : wrongType(value, 'int', what);
}

export function expectSmallInt(value: Value, what?: string): number {
  const int = expectInt(value, what);
  return typeof int === 'number' ? int : fail(`${what ?? 'int'} is out of range`);
}
