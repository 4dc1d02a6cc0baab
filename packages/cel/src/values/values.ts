import { fail, Unknown } from './failures';
import type { Meter } from './meter';

/**
 * Plain data is CEL as it stands. A safe integer or a bigint is an int, any other number is a double, and an object
 * is a map. The classes are for what plain data cannot say.
 */
export type CelValue =
  null | boolean | number | bigint | string | Uint8Array | Opaque | Unknown | readonly CelValue[] | PlainMap;

export interface PlainMap {
  readonly [key: string]: CelValue;
}

export type Int = number | bigint;
export type Double = number | WholeDouble;
export type List = readonly CelValue[];

/** A value of a type of its own. Libraries add theirs by extending it. */
export abstract class Opaque {
  abstract readonly type: string;
  /** Is given only values of the same type. */
  abstract equals(other: this, meter: Meter): boolean;
}

/** A type whose values are equal when their `value`s are. */
export abstract class Boxed<T extends bigint | number | string> extends Opaque {
  constructor(readonly value: T) {
    super();
  }

  equals(other: this): boolean {
    return this.value === other.value;
  }
}

export class Uint extends Boxed<bigint> {
  readonly type = 'uint';
}

/** A double such as 2.0, which would read as an int. */
class WholeDouble extends Boxed<number> {
  readonly type = 'double';
}

/** In nanoseconds since 1970. */
export class Timestamp extends Boxed<bigint> {
  readonly type = 'timestamp';
}

/** In nanoseconds. */
export class Duration extends Boxed<bigint> {
  readonly type = 'duration';
}

export class TypeValue extends Boxed<string> {
  readonly type = 'type';
}

export function isPlainMap(value: CelValue): value is PlainMap {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || !isSpecial(value);
}

function isSpecial(value: object): boolean {
  return Array.isArray(value) || value instanceof Opaque || value instanceof Uint8Array || value instanceof Unknown;
}

export function isList(value: CelValue): value is List {
  return Array.isArray(value);
}

export function known(value: CelValue): CelValue {
  if (value instanceof Unknown) throw value;
  return value;
}

export function typeOf(value: CelValue): string {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'int' : 'double';
  if (typeof value === 'bigint') return 'int';
  if (value === null) return 'null_type';
  if (isList(value)) return 'list';
  if (value instanceof Opaque) return value.type;
  return known(value) instanceof Uint8Array ? 'bytes' : 'map';
}

export function int(value: bigint): Int {
  if (value !== BigInt.asIntN(64, value)) fail('integer overflow');
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function uint(value: bigint): Uint {
  return value === BigInt.asUintN(64, value) ? new Uint(value) : fail('unsigned integer overflow');
}

export function double(value: number): Double {
  return Number.isSafeInteger(value) ? new WholeDouble(value) : value;
}

export function fromDouble(value: Double): number {
  return typeof value === 'number' ? value : value.value;
}

/** Of an int, a uint or a double. */
export function numberIn(value: CelValue): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  return value instanceof Uint || value instanceof WholeDouble ? value.value : undefined;
}
