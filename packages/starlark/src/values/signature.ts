import { spend } from '../budget';
import { fail } from '../errors';
import { Dict } from './table';
import { type Keywords, Tuple, type Value } from './value';

export type Signature = {
  /** Without those that gather the surplus. */
  names: readonly string[];
  required: readonly boolean[];
  /** How many of `names` can be given by position, and how many only so. */
  positional: number;
  positionalOnly: number;
  hasRest: boolean;
  hasKeywords: boolean;
};

/** Reads the notation of Python with `?` for an optional parameter, as in `x, /, base?, *rest, sep?, **named`. */
export function parseSignature(text: string): Signature {
  const parts = text.split(',').map((part) => part.trim());
  const isNamed = (part: string): boolean => /^\w/.test(part);
  const namedBefore = (index: number): number => parts.slice(0, index).filter(isNamed).length;
  const named = parts.filter(isNamed);
  const star = parts.findIndex((part) => part.startsWith('*'));
  return {
    names: named.map((part) => part.replace('?', '')),
    required: named.map((part) => !part.endsWith('?')),
    positional: star < 0 ? named.length : namedBefore(star),
    positionalOnly: namedBefore(Math.max(0, parts.indexOf('/'))),
    hasRest: parts.some((part) => /^\*\w/.test(part)),
    hasKeywords: parts.some((part) => part.startsWith('**')),
  };
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Gives a value for each name, undefined where an optional one is left out, and then the tuple and the dict of the
 * surplus, if the signature has them. It reuses `args`. Messages start with `subject`.
 */
export function bind(signature: Signature, args: Value[], keywords: Keywords, subject = ''): (Value | undefined)[] {
  const { names, required, positional, positionalOnly, hasRest, hasKeywords } = signature;
  if (args.length > positional && !hasRest) {
    const most = required.slice(0, positional).includes(false) ? 'at most ' : '';
    fail(`${subject}accepts ${most}${counted(positional, 'positional argument')} (${args.length} given)`);
  }
  const rest = hasRest ? new Tuple(args.splice(positional)) : undefined;
  const surplus = hasKeywords ? new Dict() : undefined;
  const slots: (Value | undefined)[] = args;
  while (slots.length < names.length) slots.push(undefined);
  spend(names.length * (1 + keywords.length));

  for (const [name, value] of keywords) {
    const index = names.indexOf(name, positionalOnly);
    if (index < 0 ? surplus?.has(name) : slots[index] !== undefined) {
      fail(`${subject}got multiple values for parameter "${name}"`);
    }
    if (index >= 0) slots[index] = value;
    else if (surplus) surplus.set(name, value);
    else fail(`${subject}got an unexpected keyword argument "${name}"`);
  }
  for (let index = 0; index < names.length; index++) {
    if (slots[index] !== undefined || !required[index]) continue;
    const missing = names.filter((_, other) => required[other] && slots[other] === undefined);
    fail(`${subject}missing ${counted(missing.length, 'argument')} (${missing.join(', ')})`);
  }
  if (rest) slots.push(rest);
  if (surplus) slots.push(surplus);
  return slots;
}
