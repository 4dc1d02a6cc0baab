import { spend } from '../budget';
import { Fault, fail } from '../errors';
import { bind, parseSignature, type Signature } from './signature';
import { Callable, type Keywords, typeName, type Value } from './value';

/**
 * Gets the named parameters in order, undefined for an optional one that is left out, then `*rest` and `**named`.
 * These are declared as methods so that an implementation may narrow those last two to a tuple and a dict.
 */
type Implementation = { call(...args: Value[]): Value }['call'];
type MethodImplementation<Self> = { call(self: Self, ...args: Value[]): Value }['call'];

export type Method<Self> = { signature: Signature; run: MethodImplementation<Self> };
export type Methods<Self> = Readonly<Record<string, Method<Self>>>;

const CALL_STEPS = 4;

export class Builtin extends Callable {
  readonly type = 'builtin_function_or_method';

  constructor(
    readonly name: string,
    private readonly signature: Signature,
    private readonly run: Implementation,
    private readonly receiver?: Value,
  ) {
    super();
  }

  call(args: Value[], keywords: Keywords): Value {
    spend(CALL_STEPS);
    try {
      const bound = bind(this.signature, args, keywords) as Value[];
      return this.receiver === undefined ? this.run(...bound) : this.run(this.receiver, ...bound);
    } catch (error) {
      if (error instanceof Fault) error.leaveBuiltin(this.name);
      throw error;
    }
  }

  override toString(): string {
    if (this.receiver === undefined) return `<built-in function ${this.name}>`;
    return `<built-in method ${this.name} of ${typeName(this.receiver)} value>`;
  }
}

/** A function for scripts. `parameters` reads like `resource, name, /, strict?`; those before `/` are positional only. */
export function builtin(name: string, parameters: string, run: Implementation): Value {
  return new Builtin(name, parseSignature(parameters), run);
}

/** As methods take no keywords unless they say so, `parameters` needs no `/`. */
export function method<Self>(parameters: string, run: MethodImplementation<Self>): Method<Self> {
  return { signature: parseSignature(parameters.includes('/') ? parameters : `${parameters}, /`), run };
}

/** Names each function after its key, with `prefix` before it. */
export function builtins(table: Record<string, [string, Implementation]>, prefix = ''): Record<string, Value> {
  return Object.fromEntries(
    Object.entries(table).map(([name, [parameters, run]]) => [name, builtin(prefix + name, parameters, run)]),
  );
}

export function call(callee: Value, args: Value[], keywords: Keywords = []): Value {
  if (!(callee instanceof Callable)) fail(`invalid call of non-function (${typeName(callee)})`);
  return callee.call(args, keywords);
}
