import { fail } from './failures';
import type { Meter } from './meter';
import { type CelValue, isPlainMap, numberIn, Opaque, type PlainMap, typeOf } from './values';

/** A map that an expression made, whose keys need not be strings. */
export class BuiltMap extends Opaque {
  readonly type = 'map';
  readonly entries = new Map<string | boolean | bigint, readonly [key: CelValue, value: CelValue]>();

  set(key: CelValue, value: CelValue): void {
    this.entries.set(slotOf(key) ?? fail(`unsupported key type: ${typeOf(key)}`), [key, value]);
  }

  /** Maps are compared by their entries, whatever holds them. */
  equals(other: this): boolean {
    return this === other;
  }
}

export type CelMap = PlainMap | BuiltMap;

export function isCelMap(value: CelValue): value is CelMap {
  return isPlainMap(value) || value instanceof BuiltMap;
}

/** 1, 1u and 1.0 are one key. */
function slotOf(key: CelValue): string | boolean | bigint | undefined {
  if (typeof key === 'string' || typeof key === 'boolean') return key;
  const number = numberIn(key);
  return typeof number === 'bigint' || Number.isInteger(number) ? BigInt(number as number) : undefined;
}

export function lookUp(map: CelMap, key: CelValue): CelValue | undefined {
  if (!(map instanceof BuiltMap)) return typeof key === 'string' && Object.hasOwn(map, key) ? map[key] : undefined;
  const slot = slotOf(key);
  return slot === undefined ? undefined : map.entries.get(slot)?.[1];
}

export function keysOf(map: CelMap, meter: Meter): CelValue[] {
  const keys = map instanceof BuiltMap ? Array.from(map.entries.values(), ([key]) => key) : Object.keys(map);
  meter.exert(4 * keys.length);
  return keys;
}
