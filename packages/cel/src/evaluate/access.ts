import { textOf } from '../library/conversions';
import { Optional } from '../values/compare';
import { fail, Unknown } from '../values/failures';
import { isCelMap, lookUp } from '../values/maps';
import { type CelValue, isList, isPlainMap, known, numberIn, typeOf } from '../values/values';
import { type Frame, LazyRecord } from './frame';

/** `a.b`, `a[b]` and their optional forms. Past an optional, every step is optional. */
export function access(from: CelValue, key: CelValue, isOptional: boolean, frame: Frame): CelValue {
  if (from instanceof Optional) return from.value === undefined ? from : access(from.value, key, true, frame);
  const found = find(from, key, isOptional, frame);
  frame.trace?.read(from, key, found);
  if (found !== undefined) return isOptional ? new Optional(known(found)) : known(found);
  if (isOptional) return Optional.NONE;
  return fail(`${isList(from) ? 'index out of bounds' : 'no such key'}: ${textOf(key) ?? typeOf(key)}`);
}

export function has(from: CelValue, key: CelValue, frame: Frame): boolean {
  if (from instanceof Optional) return from.value !== undefined && has(from.value, key, frame);
  const found = find(from, key, true, frame);
  frame.trace?.read(from, key, found, true);
  if (found instanceof Unknown && found.mayBeAbsent) throw found;
  return found !== undefined;
}

function find(from: CelValue, key: CelValue, mayLack: boolean, { meter }: Frame): CelValue | undefined {
  meter.spend(1);
  if (typeof key === 'string' && isPlainMap(from)) return Object.hasOwn(from, key) ? from[key] : undefined;
  if (isCelMap(from)) return lookUp(from, key);
  if (from instanceof LazyRecord) return from.get(String(key));
  if (!isList(from)) return mayLack ? undefined : fail(`no such key: ${textOf(key) ?? typeOf(key)}`);
  const index = Number(numberIn(key));
  return Number.isInteger(index) ? from[index] : fail(`unsupported index type '${typeOf(key)}' in list`);
}
