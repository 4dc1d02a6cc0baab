import { type Position, reject } from '../errors';
import type { ArithmeticOperator, Name, Statement, StatementOf } from './ast';
import { parseParameters } from './parse-call';
import { parseExpression, parseExpressions } from './parse-expression';
import { parseLoopTarget } from './parse-primary';
import { END, tokenize } from './scanner';
import { TokenStream } from './token-stream';

const MAX_SOURCE_LENGTH = 2 ** 20;
const UPDATES = new Set(['+=', '-=', '*=', '/=', '//=', '%=', '&=', '|=', '^=', '<<=', '>>=']);

export function parseScript(source: string): Statement[] {
  if (source.length > MAX_SOURCE_LENGTH) {
    reject({ line: 1, column: 1 }, `the script is longer than ${MAX_SOURCE_LENGTH} characters`, 'limit');
  }
  return parseUntil(new TokenStream(tokenize(source)), END);
}

function parseUntil(tokens: TokenStream, closer: string): Statement[] {
  const statements: Statement[] = [];
  while (!tokens.accept(closer)) {
    const compound = parseCompound(tokens);
    for (const statement of compound ? [compound] : parseLine(tokens)) statements.push(statement);
  }
  return statements;
}

function parseBlock(tokens: TokenStream): Statement[] {
  tokens.expect(':');
  if (!tokens.accept('newline')) return parseLine(tokens);
  tokens.expect('indent');
  return tokens.nested(() => parseUntil(tokens, 'outdent'));
}

function parseCompound(tokens: TokenStream): Statement | undefined {
  const at = tokens.peek();
  if (tokens.accept('def')) {
    const target = tokens.name();
    tokens.expect('(');
    const definition = { name: target.name, parameters: parseParameters(tokens, ')'), body: parseBlock(tokens) };
    return { kind: 'assign', at, target, value: { kind: 'function', at, definition } };
  }
  if (tokens.accept('if')) {
    const branches: StatementOf<'if'>['branches'] = [];
    do branches.push({ condition: parseExpression(tokens), body: parseBlock(tokens) });
    while (tokens.accept('elif'));
    return { kind: 'if', at, branches, otherwise: tokens.accept('else') ? parseBlock(tokens) : [] };
  }
  if (tokens.accept('for')) {
    const target = parseLoopTarget(tokens);
    return { kind: 'for', at, target, iterable: parseExpressions(tokens), body: parseBlock(tokens) };
  }
  if (tokens.accept('while'))
    return { kind: 'while', at, condition: parseExpression(tokens), body: parseBlock(tokens) };
  return undefined;
}

function parseLine(tokens: TokenStream): Statement[] {
  const statements = [parseSimple(tokens)];
  while (tokens.accept(';') && !tokens.sees('newline')) statements.push(parseSimple(tokens));
  tokens.expect('newline');
  return statements;
}

function parseSimple(tokens: TokenStream): Statement {
  const at = tokens.peek();
  for (const kind of ['break', 'continue', 'pass'] as const) if (tokens.accept(kind)) return { kind, at };
  if (tokens.accept('load')) return parseLoad(tokens, at);
  if (tokens.accept('return')) {
    const isBare = tokens.sees('newline') || tokens.sees(';');
    return { kind: 'return', at, value: isBare ? { kind: 'literal', at, value: null } : parseExpressions(tokens) };
  }
  const target = parseExpressions(tokens);
  const sign = tokens.peek();
  if (tokens.accept('=')) return { kind: 'assign', at: sign, target, value: parseExpressions(tokens) };
  if (!UPDATES.has(sign.type)) return { kind: 'expression', at, value: target };
  const operator = tokens.next().type.slice(0, -1) as ArithmeticOperator;
  return { kind: 'update', at: sign, operator, target, value: parseExpressions(tokens) };
}

function parseLoad(tokens: TokenStream, at: Position): Statement {
  function quoted(): Name {
    const { type, value } = tokens.peek();
    if (type !== 'literal' || typeof value !== 'string') tokens.unexpected('a string literal');
    return { kind: 'name', at: tokens.next(), name: value };
  }

  tokens.expect('(');
  const module = quoted().name;
  if (!tokens.accept(',') || tokens.sees(')')) reject(at, 'load statement must import at least 1 symbol');
  const imports = tokens.listUntil(')', () => {
    const alias = tokens.sees('identifier') ? tokens.name() : undefined;
    if (alias) tokens.expect('=');
    const symbol = quoted();
    if (symbol.name.startsWith('_')) reject(symbol.at, `load: names with leading underscores are not exported`);
    return { local: alias ?? symbol, exported: symbol.name };
  });
  return { kind: 'load', at, module, imports };
}
