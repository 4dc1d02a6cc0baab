import { reject } from '../errors';
import type { Expression, ExpressionOf, UnaryOperator } from './ast';
import { parseParameters } from './parse-call';
import { parsePrimary } from './parse-primary';
import type { TokenStream } from './token-stream';

const LEVELS = [
  ['or'],
  ['and'],
  [],
  ['==', '!=', '<', '<=', '>', '>=', 'in', 'not in'],
  ['|'],
  ['^'],
  ['&'],
  ['<<', '>>'],
  ['+', '-'],
  ['*', '/', '//', '%'],
];
const NOT_LEVEL = 2;
const COMPARISON_LEVEL = 3;
const PRECEDENCE = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));

/** One expression, or several that make a tuple without parentheses. */
export function parseExpressions(tokens: TokenStream, parseItem = parseExpression): Expression {
  const first = parseItem(tokens);
  if (!tokens.sees(',')) return first;
  const items = [first];
  while (tokens.accept(',')) {
    if (['newline', '=', ']', 'in'].includes(tokens.peek().type)) {
      reject(tokens.peek(), 'a tuple with a trailing comma needs parentheses');
    }
    items.push(parseItem(tokens));
  }
  return { kind: 'tuple', at: first.at, items };
}

export function parseExpression(tokens: TokenStream): Expression {
  if (tokens.sees('lambda')) return parseLambda(tokens, parseExpression);
  const whenTrue = parseBinary(tokens, 0);
  if (!tokens.sees('if')) return whenTrue;
  const at = tokens.next();
  const condition = parseBinary(tokens, 0);
  if (!tokens.accept('else')) reject(at, 'conditional expression without else clause');
  return { kind: 'conditional', at, condition, whenTrue, whenFalse: tokens.nested(() => parseExpression(tokens)) };
}

/** In a comprehension, an `if` starts the next clause. */
export function parseUnconditional(tokens: TokenStream): Expression {
  return tokens.sees('lambda') ? parseLambda(tokens, parseUnconditional) : parseBinary(tokens, 0);
}

function parseLambda(tokens: TokenStream, parseBody: typeof parseExpression): Expression {
  return tokens.nested(() => {
    const at = tokens.next();
    const parameters = parseParameters(tokens, ':');
    const body = [{ kind: 'return' as const, at, value: parseBody(tokens) }];
    return { kind: 'function', at, definition: { name: 'lambda', parameters, body } };
  });
}

function parseBinary(tokens: TokenStream, lowest: number): Expression {
  let left = parseUnary(tokens, lowest);
  for (let previous = -1; ; ) {
    const at = tokens.peek();
    const operator = (at.type === 'not' ? 'not in' : at.type) as ExpressionOf<'binary'>['operator'];
    const level = PRECEDENCE.get(operator) ?? -1;
    if (level < lowest) return left;
    if (level === COMPARISON_LEVEL && previous === level) reject(at, 'comparisons do not chain; use parentheses');
    tokens.next();
    if (operator === 'not in') tokens.expect('in');
    left = { kind: 'binary', at, operator, left, right: tokens.nested(() => parseBinary(tokens, level + 1)) };
    previous = level;
  }
}

function parseUnary(tokens: TokenStream, lowest: number): Expression {
  const at = tokens.peek();
  const isNot = at.type === 'not' && lowest <= NOT_LEVEL;
  if (!isNot && at.type !== '-' && at.type !== '+' && at.type !== '~') return parsePrimary(tokens);
  tokens.next();
  const operand = tokens.nested(() => parseBinary(tokens, isNot ? NOT_LEVEL : LEVELS.length));
  return { kind: 'unary', at, operator: at.type as UnaryOperator, operand };
}
