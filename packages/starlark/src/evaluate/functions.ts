import { allocate, enterCall, leaveCall, SIZE, spend } from '../budget';
import { fail } from '../errors';
import type { ExpressionOf, FunctionDefinition } from '../syntax/ast';
import { call } from '../values/builtin';
import { collect, isIterable } from '../values/iterate';
import { bind, type Signature } from '../values/signature';
import { Dict } from '../values/table';
import { Callable, type Keywords, typeName, type Value } from '../values/value';
import { compileExpression } from './expressions';
import { type Evaluate, type Execute, Frame } from './frame';
import { Scope } from './scope';
import { compileBlock } from './statements';

const CALL_STEPS = 8;

type Code = { name: string; subject: string; signature: Signature; slotCount: number; body: Execute };

class ScriptFunction extends Callable {
  readonly type = 'function';
  readonly name: string;

  constructor(
    private readonly code: Code,
    private readonly defaults: readonly (Value | undefined)[],
    private readonly enclosing: Frame,
  ) {
    super();
    this.name = code.name;
    allocate(SIZE.table + SIZE.element * (defaults.length + enclosing.slots.length));
  }

  call(args: Value[], keywords: Keywords): Value {
    const { subject, signature, slotCount, body } = this.code;
    const slots = bind(signature, args, keywords, subject);
    spend(CALL_STEPS + slotCount);
    for (let index = 0; index < this.defaults.length; index++) {
      if (slots[index] === undefined) slots[index] = this.defaults[index];
    }
    while (slots.length < slotCount) slots.push(undefined);
    const frame = new Frame(slots, this.enclosing);
    enterCall();
    try {
      const jump = body(frame);
      return typeof jump === 'object' ? jump.returned : null;
    } catch (error) {
      throw frame.annotate(error, this.name);
    } finally {
      leaveCall();
    }
  }

  override toString(): string {
    return `<function ${this.name}>`;
  }
}

export function compileFunction({ name, parameters, body }: FunctionDefinition, outer: Scope): Evaluate {
  const { named, positional, rest, keywords } = parameters;
  const defaults = named.map(({ fallback }) => fallback && compileExpression(fallback, outer));
  const signature: Signature = {
    names: named.map((parameter) => parameter.name),
    required: named.map(({ fallback }) => !fallback),
    positional,
    positionalOnly: 0,
    hasRest: rest !== undefined,
    hasKeywords: keywords !== undefined,
  };
  const scope = new Scope(outer.environment, outer);
  for (const parameter of [...signature.names, rest, keywords]) if (parameter) scope.declare(parameter);
  scope.declareAll(body);
  const execute = compileBlock(body, scope);
  const code = { name, subject: `function ${name} `, signature, slotCount: scope.slotCount, body: execute };
  return (frame) => {
    const values = defaults.map((fallback) => fallback?.(frame));
    return new ScriptFunction(code, values, frame);
  };
}

export function compileCall(node: ExpressionOf<'call'>, scope: Scope): Evaluate {
  const evaluateCallee = compileExpression(node.callee, scope);
  const parts = node.args.map((argument) => ({ argument, evaluate: compileExpression(argument.value, scope) }));
  return (frame) => {
    const callee = evaluateCallee(frame);
    let args: Value[] = [];
    const keywords: [string, Value][] = [];
    for (const { argument, evaluate } of parts) {
      const value = evaluate(frame);
      frame.at = node.at;
      if (argument.kind === 'positional') args.push(value);
      else if (argument.kind === 'named') keywords.push([argument.name, value]);
      else if (argument.kind === '**') spreadKeywords(value, keywords);
      else if (isIterable(value)) args = args.concat(collect(value));
      else fail(`argument after * must be iterable, not ${typeName(value)}`);
    }
    frame.at = node.at;
    return call(callee, args, keywords);
  };
}

function spreadKeywords(mapping: Value, keywords: [string, Value][]): void {
  if (!(mapping instanceof Dict)) fail(`argument after ** must be a mapping, not ${typeName(mapping)}`);
  allocate(SIZE.object * mapping.size);
  for (const { key, value } of mapping.entries()) {
    if (typeof key !== 'string') fail(`keywords must be strings, not ${typeName(key)}`);
    keywords.push([key, value]);
  }
}
