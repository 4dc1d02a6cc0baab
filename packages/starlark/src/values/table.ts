import { allocate, descend, paid, SIZE, scan, spend } from '../budget';
import { fail } from '../errors';
import { intText, truncate } from './int';
import { Struct } from './struct';
import { Bytes, Callable, Float, isInt, Mutable, Range, Tuple, typeName, type Value, View } from './value';

type Entry = { readonly key: Value; value: Value };

const identities = new WeakMap<object, number>();
let identityCount = 0;

export function isHashable(value: Value, depth = 0): boolean {
  if (value instanceof Tuple) return value.items.every((item) => isHashable(item, descend(depth)));
  return !(value instanceof Mutable || value instanceof Range || value instanceof View);
}

/** Text that is the same for two hashable values exactly when they are equal. */
function canonicalText(value: Value, depth: number): string {
  const inner = descend(depth);
  if (typeof value === 'string') return paid(`s${value.length}:${value}`);
  if (isInt(value)) return paid(`i${intText(value, 16)}`);
  if (value === null || typeof value === 'boolean') return String(value);
  if (value instanceof Float) {
    return Number.isInteger(value.value) ? canonicalText(truncate(value.value), depth) : `f${value.value}`;
  }
  if (value instanceof Bytes) return `b${canonicalText(value.binary, depth)}`;
  if (value instanceof Tuple) return paid(`(${value.items.map((item) => canonicalText(item, inner)).join()})`);
  if (value instanceof Struct && value.label === undefined) {
    return `{${canonicalText(new Tuple(value.entries().flat()), depth)}`;
  }
  if (!(value instanceof Callable || value instanceof Struct)) fail(`unhashable type: ${typeName(value)}`);
  if (!identities.has(value)) identities.set(value, identityCount++);
  return `@${identities.get(value)}`;
}

/** The usual keys stand for themselves in a Map. The others become text that starts with NUL. */
function mapKey(key: Value): Value {
  spend(2);
  if (typeof key === 'string' && key.charCodeAt(0) !== 0) {
    scan(key.length >> 3);
    return key;
  }
  if (typeof key === 'number') return key;
  if (key instanceof Float && Number.isSafeInteger(key.value)) return key.value;
  return `\0${canonicalText(key, 0)}`;
}

/** A hash table in insertion order. */
export abstract class Table extends Mutable {
  private readonly map = new Map<Value, Entry>();

  constructor() {
    super();
    allocate(SIZE.table);
  }

  get size(): number {
    return this.map.size;
  }

  entries(): IterableIterator<Readonly<Entry>> {
    return this.map.values();
  }

  keys(): Value[] {
    spend(this.size);
    return Array.from(this.map.values(), (entry) => entry.key);
  }

  has(key: Value): boolean {
    return this.map.has(mapKey(key));
  }

  get(key: Value): Value | undefined {
    return this.map.get(mapKey(key))?.value;
  }

  set(key: Value, value: Value = null): void {
    this.checkMutable('insert into');
    const slot = mapKey(key);
    const entry = this.map.get(slot);
    if (entry) entry.value = value;
    else {
      allocate(SIZE.entry);
      this.map.set(slot, { key, value });
    }
  }

  setAll(other: Table): this {
    this.checkMutable('insert into');
    for (const { key, value } of other.entries()) this.set(key, value);
    return this;
  }

  /** Gives the value that the key had. */
  delete(key: Value): Value | undefined {
    this.checkMutable('delete from');
    const slot = mapKey(key);
    const value = this.map.get(slot)?.value;
    this.map.delete(slot);
    return value;
  }

  deleteFirst(): Readonly<Entry> {
    const first = this.map.values().next().value ?? fail(`empty ${this.type}`);
    this.delete(first.key);
    return first;
  }

  clear(): void {
    this.checkMutable('clear');
    this.map.clear();
  }
}

export class Dict extends Table {
  readonly type = 'dict';
}

export class ValueSet extends Table {
  readonly type = 'set';

  static of(items: Iterable<Value>): ValueSet {
    const set = new ValueSet();
    for (const item of items) set.set(item);
    return set;
  }
}
