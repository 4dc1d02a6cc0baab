import { reject } from '../errors';
import type { Argument, Parameters } from './ast';
import { parseExpression } from './parse-expression';
import type { TokenStream } from './token-stream';

const MAX_ARGUMENTS = 255;
const ARGUMENT_ORDER = ['positional', 'named', '*', '**'];
const ARGUMENT_NAMES = { positional: 'positional argument', named: 'keyword argument', '*': '*args', '**': '**kwargs' };

export function parseArguments(tokens: TokenStream): Argument[] {
  const names = new Set<string>();
  let previous: Argument['kind'] = 'positional';
  let count = 0;
  return tokens.listUntil(')', () => {
    const at = tokens.peek();
    const argument = parseArgument(tokens);
    const { kind } = argument;
    if (ARGUMENT_ORDER.indexOf(kind) < ARGUMENT_ORDER.indexOf(previous) || (kind === previous && kind[0] === '*')) {
      reject(at, `${ARGUMENT_NAMES[kind]} may not follow ${ARGUMENT_NAMES[previous]}`);
    }
    if (argument.kind === 'named') {
      if (names.has(argument.name)) reject(at, `keyword argument ${argument.name} is repeated`);
      names.add(argument.name);
    }
    count = kind === previous ? count + 1 : 1;
    if (count > MAX_ARGUMENTS) reject(at, `more than ${MAX_ARGUMENTS} ${ARGUMENT_NAMES[kind]}s in a call`);
    previous = kind;
    return argument;
  });
}

function parseArgument(tokens: TokenStream): Argument {
  if (tokens.accept('*')) return { kind: '*', value: parseExpression(tokens) };
  if (tokens.accept('**')) return { kind: '**', value: parseExpression(tokens) };
  if (tokens.peek(1).type !== '=') return { kind: 'positional', value: parseExpression(tokens) };
  const { name } = tokens.name();
  tokens.next();
  return { kind: 'named', name, value: parseExpression(tokens) };
}

export function parseParameters(tokens: TokenStream, closer: string): Parameters {
  const parameters: Parameters = { named: [], positional: 0 };
  const { named } = parameters;
  const taken = new Set<string>();
  let starred = false;

  function freshName(): string {
    const { name, at } = tokens.name();
    if (taken.has(name)) reject(at, `duplicate parameter: ${name}`);
    taken.add(name);
    return name;
  }

  tokens.listUntil(closer, () => {
    const at = tokens.peek();
    if (parameters.keywords) reject(at, `no parameter may follow **${parameters.keywords}`);
    if (tokens.accept('**')) {
      parameters.keywords = freshName();
    } else if (tokens.accept('*')) {
      if (starred) reject(at, 'multiple * parameters are not allowed');
      starred = true;
      if (tokens.sees('identifier')) parameters.rest = freshName();
      else if (tokens.peek(1).type !== 'identifier' || !tokens.sees(',')) {
        reject(at, 'bare * must be followed by keyword-only parameters');
      }
    } else {
      const name = freshName();
      const fallback = tokens.accept('=') ? parseExpression(tokens) : undefined;
      if (!starred && !fallback && named.at(-1)?.fallback) reject(at, 'required parameter may not follow optional');
      named.push({ name, fallback });
      if (!starred) parameters.positional++;
    }
  });
  return parameters;
}
