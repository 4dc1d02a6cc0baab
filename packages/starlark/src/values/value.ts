import { allocate, SIZE } from '../budget';
import { fail } from '../errors';

/** An int is a number exactly when it is a safe integer, so equal ints are `===`. It is never -0. */
export type Int = number | bigint;

/** None is null. A JavaScript number is always an int. */
export type Value = null | boolean | Int | string | StarlarkObject;

export abstract class StarlarkObject {
  abstract readonly type: string;
}

export class Float extends StarlarkObject {
  readonly type = 'float';

  constructor(readonly value: number) {
    super();
  }
}

export class Bytes extends StarlarkObject {
  readonly type = 'bytes';

  /** One character, from 0 to 255, for each byte. */
  constructor(readonly binary: string) {
    super();
  }
}

export class Tuple extends StarlarkObject {
  readonly type = 'tuple';

  constructor(readonly items: readonly Value[]) {
    super();
    allocate(SIZE.object + SIZE.element * items.length);
  }
}

export abstract class Mutable extends StarlarkObject {
  /** How many loops are running over this value. */
  loops = 0;

  checkMutable(verb: string): void {
    if (this.loops > 0) fail(`cannot ${verb} ${this.type} during iteration`);
  }
}

export class List extends Mutable {
  readonly type = 'list';

  constructor(readonly items: Value[]) {
    super();
    allocate(SIZE.object + SIZE.element * items.length);
  }

  append(item: Value): void {
    this.checkMutable('append to');
    allocate(SIZE.element);
    this.items.push(item);
  }
}

export class Range extends StarlarkObject {
  readonly type = 'range';
  readonly length: number;

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
    allocate(SIZE.object);
    if (![start, stop, step, stop - start].every(Number.isSafeInteger)) fail('range is too wide');
    this.length = Math.max(0, Math.ceil((stop - start) / step));
  }

  at(index: number): number {
    return this.start + index * this.step;
  }
}

/** What `elems` and its like return: it can be iterated, and indexed if `indexed` is given. */
export class View extends StarlarkObject {
  constructor(
    readonly type: string,
    readonly source: Value,
    readonly method: string,
    readonly iterate: () => Iterable<Value>,
    readonly indexed?: { length: number; at(index: number): Value },
  ) {
    super();
    allocate(SIZE.table);
  }
}

export type Keywords = readonly (readonly [string, Value])[];

export abstract class Callable extends StarlarkObject {
  abstract readonly name: string;
  /** The callee may keep and change `args`. */
  abstract call(args: Value[], keywords: Keywords): Value;
}

export function isInt(value: unknown): value is Int {
  return typeof value === 'number' || typeof value === 'bigint';
}

export function isNumeric(value: Value): value is Int | Float {
  return isInt(value) || value instanceof Float;
}

export function isSequence(value: Value): value is List | Tuple {
  return value instanceof List || value instanceof Tuple;
}

/** What `type(value)` gives in a script. */
export function typeName(value: Value): string {
  if (value === null) return 'NoneType';
  if (typeof value === 'object') return value.type;
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'string' ? 'string' : 'int';
}
