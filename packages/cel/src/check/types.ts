/** A type as the checker sees it. A single capital is a type parameter. */
export interface Type {
  readonly name: string;
  readonly of: readonly Type[];
  /** Of a record. Undefined for a field that it lacks. */
  readonly field?: (name: string) => Type | undefined;
}

export const named = (name: string, ...of: Type[]): Type => ({ name, of });

export const DYN = named('dyn');
export const BOOL = named('bool');
/** The items of an empty list, which fit any type. */
export const OPEN = named('open');

/** Reads types such as `string, map(K, list(V))`. */
export function typesIn(text: string): Type[] {
  const outermost: Type[] = [];
  const stack = [outermost];
  for (const [token] of text.matchAll(/\w+\(?|\)/g)) {
    const of: Type[] = [];
    if (token === ')') stack.pop();
    else stack.at(-1)?.push({ name: token.replace('(', ''), of });
    if (token.endsWith('(')) stack.push(of);
  }
  return outermost;
}

export function record(name: string, fields: Readonly<Record<string, Type | string>>): Type {
  const types = new Map(Object.entries(fields).map(([key, it]) => [key, typeof it === 'string' ? typesIn(it)[0] : it]));
  return { name, of: [], field: (key) => types.get(key) };
}

export function formatType({ name, of }: Type): string {
  if (name === 'open') return 'dyn';
  return of.length === 0 ? name : `${name}(${of.map(formatType).join(', ')})`;
}

export const isParameter = ({ name }: Type): boolean => name.length === 1;
export const isDynamic = ({ name }: Type): boolean => name === 'dyn' || name === 'open';

const NEVER_NULL = new Set(['bool', 'bytes', 'double', 'int', 'list', 'map', 'string', 'type', 'uint']);

/** The type that covers both, if a value of one can be a value of the other. */
export function join(a: Type, b: Type): Type | undefined {
  if (a.name === 'open' || b.name === 'dyn') return b;
  if (b.name === 'open' || a.name === 'dyn') return a;
  if (a.name === 'null_type' && !NEVER_NULL.has(b.name)) return b;
  if (b.name === 'null_type' && !NEVER_NULL.has(a.name)) return a;
  if (a.name !== b.name) return undefined;
  const of = a.of.map((inner, at) => join(inner, b.of[at] ?? DYN));
  return of.every((inner) => inner !== undefined) ? { ...a, of } : undefined;
}

/** Whether an argument fits a parameter. What the type parameters stand for is added to `bound`. */
export function fits(wanted: Type, given: Type, bound: Map<string, Type>): boolean {
  if (isParameter(wanted)) {
    const both = join(bound.get(wanted.name) ?? OPEN, given);
    if (both) bound.set(wanted.name, both);
    return both !== undefined;
  }
  if (wanted.name === 'dyn' || isDynamic(given)) return true;
  return wanted.name === given.name && wanted.of.every((inner, at) => fits(inner, given.of[at] ?? DYN, bound));
}

export function substitute(type: Type, bound: ReadonlyMap<string, Type>): Type {
  if (isParameter(type)) return bound.get(type.name) ?? OPEN;
  return { ...type, of: type.of.map((inner) => substitute(inner, bound)) };
}

export function depthOf({ of }: Type): number {
  return 1 + Math.max(0, ...of.map(depthOf));
}
