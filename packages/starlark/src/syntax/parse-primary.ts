import type { Position } from '../errors';
import type { Clause, Entry, Expression } from './ast';
import { parseArguments } from './parse-call';
import { parseExpression, parseExpressions, parseUnconditional } from './parse-expression';
import type { TokenStream } from './token-stream';

const BRACKETS = new Map([
  ['(', parseParenthesized],
  ['[', parseList],
  ['{', parseDict],
]);

/** An operand with its attributes, subscripts and calls. */
export function parsePrimary(tokens: TokenStream): Expression {
  let result = parseOperand(tokens);
  for (;;) {
    const at = tokens.peek();
    const object = result;
    if (tokens.accept('.')) {
      result = { kind: 'attribute', at, object, name: tokens.name().name };
    } else if (tokens.accept('[')) {
      result = tokens.nested(() => parseSubscript(tokens, object, at));
    } else if (tokens.accept('(')) {
      result = { kind: 'call', at, callee: object, args: tokens.nested(() => parseArguments(tokens)) };
    } else {
      return result;
    }
  }
}

export function parseLoopTarget(tokens: TokenStream): Expression {
  const target = parseExpressions(tokens, parsePrimary);
  tokens.expect('in');
  return target;
}

function parseOperand(tokens: TokenStream): Expression {
  const at = tokens.peek();
  if (at.type === 'identifier') return tokens.name();
  if (tokens.accept('literal')) return { kind: 'literal', at, value: at.value };
  const parseInside = BRACKETS.get(at.type) ?? tokens.unexpected('an expression');
  return tokens.nested(() => parseInside(tokens, tokens.next()));
}

function parseSubscript(tokens: TokenStream, object: Expression, at: Position): Expression {
  const start = tokens.sees(':') ? undefined : parseExpressions(tokens);
  if (start && tokens.accept(']')) return { kind: 'index', at, object, index: start };
  if (!tokens.sees(':')) tokens.unexpected("']'");
  const bound = (): Expression | undefined =>
    tokens.accept(':') && !tokens.sees(':') && !tokens.sees(']') ? parseExpression(tokens) : undefined;
  const slice = { kind: 'slice' as const, at, object, start, stop: bound(), step: bound() };
  tokens.expect(']');
  return slice;
}

function parseRest<T>(tokens: TokenStream, first: T, closer: string, parseItem: (tokens: TokenStream) => T): T[] {
  if (!tokens.sees(closer) && !tokens.accept(',')) tokens.unexpected(`',' or '${closer}'`);
  return [first, ...tokens.listUntil(closer, () => parseItem(tokens))];
}

function parseParenthesized(tokens: TokenStream, at: Position): Expression {
  if (tokens.accept(')')) return { kind: 'tuple', at, items: [] };
  const first = parseExpression(tokens);
  return tokens.accept(')') ? first : { kind: 'tuple', at, items: parseRest(tokens, first, ')', parseExpression) };
}

function parseList(tokens: TokenStream, at: Position): Expression {
  if (tokens.accept(']')) return { kind: 'list', at, items: [] };
  const value = parseExpression(tokens);
  if (tokens.sees('for')) return { kind: 'comprehension', at, value, clauses: parseClauses(tokens, ']') };
  return { kind: 'list', at, items: parseRest(tokens, value, ']', parseExpression) };
}

function parseDict(tokens: TokenStream, at: Position): Expression {
  if (tokens.accept('}')) return { kind: 'dict', at, entries: [] };
  const entry = parseEntry(tokens);
  if (tokens.sees('for')) return { kind: 'comprehension', at, ...entry, clauses: parseClauses(tokens, '}') };
  return { kind: 'dict', at, entries: parseRest(tokens, entry, '}', parseEntry) };
}

function parseEntry(tokens: TokenStream): Entry {
  const key = parseExpression(tokens);
  tokens.expect(':');
  return { key, value: parseExpression(tokens) };
}

function parseClauses(tokens: TokenStream, closer: string): Clause[] {
  const clauses: Clause[] = [];
  while (!tokens.accept(closer)) {
    const at = tokens.peek();
    if (tokens.accept('for')) {
      clauses.push({ kind: 'for', at, target: parseLoopTarget(tokens), iterable: parseUnconditional(tokens) });
    } else if (tokens.accept('if')) {
      clauses.push({ kind: 'if', at, condition: parseUnconditional(tokens) });
    } else {
      tokens.unexpected(`'${closer}', 'for' or 'if'`);
    }
  }
  return clauses;
}
