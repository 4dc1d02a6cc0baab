import { DYN, isParameter, type Type, typesIn } from '../check/types';
import type { Node } from '../syntax/tree';
import type { Meter } from '../values/meter';
import type { CelValue } from '../values/values';

/** Takes the arguments, a method's receiver first, and then the meter. It spends whatever it costs beyond 1. */
export type Implementation = (...args: never[]) => CelValue;

/** Functions by their signatures: `string.find(string): string`, `size(list(T)): int`. */
export type Functions = Readonly<Record<string, Implementation>>;

export interface Overload {
  readonly parameters: readonly Type[];
  readonly result: Type;
  /** The type that each argument must have when it runs, or undefined for any. */
  readonly guards: readonly (string | undefined)[];
  readonly run: (...args: (CelValue | Meter)[]) => CelValue;
}

const SIGNATURE = /^(?:(?<receiver>.+)\.)?(?<name>[^.(]+)\((?<rest>.*)\): (?<result>.+)$/;

/** The functions that expressions may call. A function of a namespace is declared with `::`, as in `sets::contains`. */
export class Library {
  private readonly overloads = new Map<string, Overload[]>();

  constructor(...groups: readonly Functions[]) {
    for (const [signature, run] of groups.flatMap(Object.entries<Implementation>)) {
      const { receiver = '', name = '', rest = '', result = '' } = SIGNATURE.exec(signature)?.groups ?? {};
      const parameters = typesIn(`${receiver}, ${rest}`);
      const guards = parameters.map((type) => (isParameter(type) || type.name === 'dyn' ? undefined : type.name));
      const key = receiver ? `.${name}` : name.replace('::', '.');
      const overload = { parameters, guards, result: typesIn(result)[0] ?? DYN, run: run as Overload['run'] };
      this.overloads.set(key, [...(this.overloads.get(key) ?? []), overload]);
    }
  }

  /** What a call refers to. `sets.contains(a, b)` parses as a method, but `sets` is no argument. */
  resolve({ name, args, isMethod }: Node<'call'>): Pick<Node<'call'>, 'name' | 'args'> & { overloads?: Overload[] } {
    const qualified = isMethod && args[0]?.kind === 'name' ? `${args[0].name}.${name}` : '';
    const inNamespace = this.overloads.get(qualified);
    if (inNamespace) return { name: qualified, args: args.slice(1), overloads: inNamespace };
    return { name, args, overloads: this.overloads.get(isMethod ? `.${name}` : name) };
  }
}

/** The same functions for several types, each of which takes the place of `$`. */
export function forTypes(types: string, functions: Functions): Functions {
  const entries = Object.entries(functions);
  return Object.fromEntries(
    types.split(' ').flatMap((type) => entries.map(([it, run]) => [it.replaceAll('$', type), run])),
  );
}

export const ORDERED = 'int uint double bool string bytes duration timestamp';
export const TYPE_NAMES: ReadonlySet<string> = new Set(
  `bool bytes double int list map null_type optional_type string type uint
  google.protobuf.Duration google.protobuf.Timestamp`.split(/\s+/),
);
