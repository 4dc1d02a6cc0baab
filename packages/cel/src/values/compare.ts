import { fail, noOverload, Unknown } from './failures';
import { isCelMap, keysOf, lookUp } from './maps';
import type { Meter } from './meter';
import { type CelValue, Duration, isList, known, type List, numberIn, Opaque, Timestamp, typeOf } from './values';

export class Optional extends Opaque {
  static readonly NONE = new Optional(undefined);
  readonly type = 'optional';

  constructor(readonly value: CelValue | undefined) {
    super();
  }

  equals({ value }: this, meter: Meter): boolean {
    return this.value === undefined || value === undefined ? this.value === value : equal(this.value, value, meter);
  }
}

export function equal(a: CelValue, b: CelValue, meter: Meter): boolean {
  meter.exert(typeof a === 'string' ? 1 + (a.length >> 7) : 1);
  if (a === b) return true;
  if (typeof a === 'string' && typeof b === 'string') return false;
  const [x, y] = [numberIn(known(a)), numberIn(known(b))];
  if (x !== undefined && y !== undefined) return x >= y && x <= y;
  if (isList(a)) return isList(b) && a.length === b.length && !some(a, (it, at) => !equal(it, b[at] ?? null, meter));
  if (isCelMap(a)) {
    if (!isCelMap(b)) return false;
    const keys = keysOf(a, meter);
    const differs = (key: CelValue): boolean => {
      const other = lookUp(b, key);
      return other === undefined || !equal(lookUp(a, key) ?? null, other, meter);
    };
    return keys.length === keysOf(b, meter).length && !some(keys, differs);
  }
  if (a instanceof Uint8Array) return b instanceof Uint8Array && compare(a, b, meter) === 0;
  return a instanceof Opaque && b instanceof Opaque && a.type === b.type && a.equals(b, meter);
}

export function includes(list: List, value: CelValue, meter: Meter): boolean {
  return some(list, (item) => equal(item, value, meter));
}

/** An item that is not known matters only if no other passes the test. */
function some(list: List, test: (item: CelValue, index: number) => boolean): boolean {
  let unknown: Unknown | undefined;
  for (let index = 0; index < list.length; index++) {
    try {
      if (test(list[index] ?? null, index)) return true;
    } catch (error) {
      if (!(error instanceof Unknown)) throw error;
      unknown = error;
    }
  }
  if (unknown) throw unknown;
  return false;
}

/** -1, 0 or 1. */
export function compare(a: CelValue, b: CelValue, meter: Meter): number {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined)
    return Number.isNaN(x) || Number.isNaN(y) ? fail('NaN values cannot be ordered') : order(x, y);
  if (typeOf(a) !== typeOf(b)) noOverload();
  if (typeof a === 'boolean') return order(Number(a), Number(b));
  if (a instanceof Timestamp || a instanceof Duration) return order(a.value, (b as Duration).value);
  if (typeof a !== 'string' && !(a instanceof Uint8Array)) noOverload();
  const other = b as string | Uint8Array;
  let at = 0;
  while (at < a.length && a[at] === other[at]) at++;
  meter.exert(1 + at / 4);
  const codeIn = (text: string | Uint8Array): number =>
    (typeof text === 'string' ? text.codePointAt(at) : text[at]) ?? -1;
  return order(codeIn(a), codeIn(other));
}

export function order<T extends number | bigint | string>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
