import type { CelValue } from '../values/values';

/** `at` is an offset in the source. Operators are calls, named as they are written. */
export type Expression = { readonly at: number } & (
  | { readonly kind: 'literal'; readonly value: CelValue }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'select'; readonly from: Expression; readonly field: string; readonly isOptional: boolean }
  | { readonly kind: 'has'; readonly from: Expression; readonly field: string }
  | { readonly kind: 'index'; readonly from: Expression; readonly key: Expression; readonly isOptional: boolean }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[]; readonly isMethod: boolean }
  | { readonly kind: 'and' | 'or'; readonly terms: readonly Expression[] }
  | { readonly kind: 'choice'; readonly test: Expression; readonly yes: Expression; readonly no: Expression }
  | { readonly kind: 'list'; readonly items: readonly Item[] }
  | { readonly kind: 'map'; readonly entries: readonly (Item & { readonly key: Expression })[] }
  | {
      readonly kind: 'loop';
      readonly macro: Macro;
      readonly range: Expression;
      readonly names: readonly string[];
      readonly filter: Expression | undefined;
      readonly body: Expression;
    }
);

export type Node<Kind extends Expression['kind']> = Expression & { readonly kind: Kind };

export interface Item {
  readonly value: Expression;
  readonly isOptional: boolean;
}

/** The forms of each macro: how many names it binds, and then how many expressions it takes. */
export const MACROS = {
  all: ['1 1', '2 1'],
  exists: ['1 1', '2 1'],
  exists_one: ['1 1', '2 1'],
  existsOne: ['2 1'],
  filter: ['1 1'],
  map: ['1 1', '1 2'],
  optFlatMap: ['1 1'],
  optMap: ['1 1'],
  sortBy: ['1 1'],
  transformList: ['2 1', '2 2'],
  transformMap: ['2 1', '2 2'],
  transformMapEntry: ['2 1', '2 2'],
} as const;

export type Macro = keyof typeof MACROS;

/** An expression that cannot be run: its syntax, its names or its types are wrong. */
export class CompileError extends Error {
  constructor(
    message: string,
    readonly at: number,
  ) {
    super(message);
  }

  /** The message, after the line and column. */
  locatedIn(source: string): string {
    const lines = source.slice(0, this.at).split('\n');
    return `at ${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${this.message}`;
  }
}
