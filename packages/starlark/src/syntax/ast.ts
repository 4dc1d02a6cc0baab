import type { Position } from '../errors';
import type { Value } from '../values/value';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '//' | '%' | '&' | '|' | '^' | '<<' | '>>';
export type BinaryOperator = ArithmeticOperator | '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';
export type UnaryOperator = '+' | '-' | '~' | 'not';

export type Name = { kind: 'name'; at: Position; name: string };
export type Entry = { key: Expression; value: Expression };

export type Argument =
  { kind: 'positional' | '*' | '**'; value: Expression } | { kind: 'named'; name: string; value: Expression };

export type Clause =
  | { kind: 'for'; at: Position; target: Expression; iterable: Expression }
  | { kind: 'if'; at: Position; condition: Expression };

export type Parameters = {
  named: { name: string; fallback?: Expression }[];
  /** How many of `named` come before the star. */
  positional: number;
  rest?: string;
  keywords?: string;
};

export type FunctionDefinition = { name: string; parameters: Parameters; body: Statement[] };

export type Expression = { at: Position } & (
  | Name
  | { kind: 'literal'; value: Value }
  | { kind: 'list' | 'tuple'; items: Expression[] }
  | { kind: 'dict'; entries: Entry[] }
  | { kind: 'comprehension'; key?: Expression; value: Expression; clauses: Clause[] }
  | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
  | { kind: 'binary'; operator: BinaryOperator | 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'conditional'; condition: Expression; whenTrue: Expression; whenFalse: Expression }
  | { kind: 'attribute'; object: Expression; name: string }
  | { kind: 'index'; object: Expression; index: Expression }
  | { kind: 'slice'; object: Expression; start?: Expression; stop?: Expression; step?: Expression }
  | { kind: 'call'; callee: Expression; args: Argument[] }
  | { kind: 'function'; definition: FunctionDefinition }
);

/** A `def` is an assignment of a function expression. */
export type Statement = { at: Position } & (
  | { kind: 'expression'; value: Expression }
  | { kind: 'assign'; target: Expression; value: Expression }
  | { kind: 'update'; operator: ArithmeticOperator; target: Expression; value: Expression }
  | { kind: 'if'; branches: { condition: Expression; body: Statement[] }[]; otherwise: Statement[] }
  | { kind: 'for'; target: Expression; iterable: Expression; body: Statement[] }
  | { kind: 'while'; condition: Expression; body: Statement[] }
  | { kind: 'return'; value: Expression }
  | { kind: 'break' | 'continue' | 'pass' }
  | { kind: 'load'; module: string; imports: { local: Name; exported: string }[] }
);

export type ExpressionOf<Kind> = Expression & { kind: Kind };
export type StatementOf<Kind> = Statement & { kind: Kind };
