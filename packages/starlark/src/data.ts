import { allocate, allocateText, descend, isMetered, SIZE, withBudget } from './budget';
import { Fault, fail } from './errors';
import { fromBigInt } from './values/int';
import { Struct } from './values/struct';
import { Dict } from './values/table';
import { Float, isInt, isSequence, List, typeName, type Value } from './values/value';

/** A bigint stands only for an integer beyond 2^53. */
export type Data = null | boolean | number | bigint | string | readonly Data[] | { readonly [key: string]: Data };

/** Inside a run the work counts against that run, and an error gets its position there. */
function converting<T>(work: () => T): T {
  if (isMetered()) return work();
  try {
    return withBudget({}, work);
  } catch (error) {
    throw error instanceof Fault ? error.toError() : error;
  }
}

/** A deep, mutable copy. A safe integer becomes an int, and any other number a float. */
export function toStarlark(data: Data): Value {
  return converting(() => toValue(data, 0));
}

/** A deep copy. It throws a `StarlarkError` for what is not data: a function, a set, a cycle. */
export function fromStarlark(value: Value): Data {
  return converting(() => toData(value, []));
}

function toValue(data: Data, depth: number): Value {
  if (typeof data === 'number') return Number.isSafeInteger(data) ? data + 0 : new Float(data);
  if (typeof data === 'bigint') return fromBigInt(data);
  if (typeof data !== 'object' || data === null) return data ?? null;
  const inner = descend(depth);
  if (Array.isArray(data)) return new List(data.map((item) => toValue(item, inner)));
  const dict = new Dict();
  for (const [key, item] of Object.entries(data)) dict.set(key, toValue(item, inner));
  return dict;
}

type Path = (string | number)[];

function refuse(problem: string, path: Path): never {
  const steps = path.map((step) => `[${JSON.stringify(step)}]`).join('');
  return fail(steps ? `${problem}, at ${steps}` : problem);
}

function toData(value: Value, path: Path): Data {
  // A string that is shared many times costs its length each time that the host writes it out.
  if (typeof value === 'string') allocateText(value.length);
  if (typeof value === 'bigint') return fromBigInt(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float) return value.value;
  descend(path.length);
  allocate(SIZE.object);

  function child(step: string | number, item: Value): Data {
    allocateText(typeof step === 'string' ? step.length : 0);
    path.push(step);
    const data = toData(item, path);
    path.pop();
    return data;
  }

  if (isSequence(value)) return value.items.map((item, index) => child(index, item));
  const object: Record<string, Data> = {};
  for (const [key, item] of entriesOf(value, path)) {
    if (Object.hasOwn(object, key)) refuse(`two keys of a dict both read "${key}"`, path);
    const data = child(key, item);
    if (key !== '__proto__') object[key] = data;
    else Object.defineProperty(object, key, { value: data, enumerable: true, writable: true, configurable: true });
  }
  return object;
}

function entriesOf(container: Value, path: Path): [string, Value][] {
  if (container instanceof Struct && container.label === undefined) return container.entries();
  if (!(container instanceof Dict)) return refuse(`a value of type ${typeName(container)} is not data`, path);
  return Array.from(container.entries(), ({ key, value }) => {
    if (typeof key === 'string' || typeof key === 'boolean' || isInt(key)) return [String(key), value];
    return refuse(`a dict has a key of type ${typeName(key)}, want string`, path);
  });
}
