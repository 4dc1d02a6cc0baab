import { type CelValue, double, Uint } from '../values/values';
import { CompileError } from './tree';

export interface Token {
  /** A whole number has its own kind, since its range depends on a sign before it. */
  readonly kind: 'literal' | 'integer' | 'name' | 'symbol' | 'end';
  readonly text: string;
  readonly at: number;
  readonly value?: CelValue;
}

const BLANK = /[ \t\r\n\f]+|\/\/[^\n]*/y;
const QUOTE = /([bB]?)([rR]?)("""|'''|"|')/y;
const DOUBLE = /\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y;
const INTEGER = /(0x[\da-fA-F]+|\d+)([uU]?)/y;
const NAME = /[A-Za-z_]\w*/y;
const SYMBOL = /&&|\|\||[=!<>]=|[-+*/%!<>?:.,()[\]{}]/y;
const ESCAPE = /\\(?:([abfnrtv\\?"'`])|[xX]([\da-fA-F]{2})|([0-3][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 };
const WORDS = new Map<string, CelValue>([
  ['true', true],
  ['false', false],
  ['null', null],
]);

export function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; ) {
    const blank = matchAt(BLANK, source, at);
    const token = blank ? undefined : tokenAt(source, at);
    if (token) tokens.push(token);
    at += (token?.text ?? blank?.[0] ?? '').length;
  }
  return tokens;
}

function matchAt(pattern: RegExp, source: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(source);
}

function tokenAt(source: string, at: number): Token {
  const quote = matchAt(QUOTE, source, at);
  if (quote) return quoted(source, at, quote);
  const [real] = matchAt(DOUBLE, source, at) ?? [];
  if (real && !Number.isFinite(Number(real))) throw new CompileError('this number is too large', at);
  if (real) return { kind: 'literal', text: real, at, value: double(Number(real)) };
  const [whole, digits = '', unsigned] = matchAt(INTEGER, source, at) ?? [];
  if (whole && !unsigned) return { kind: 'integer', text: whole, at };
  if (whole && BigInt(digits) >= 2n ** 64n) throw new CompileError('this number is too large', at);
  if (whole) return { kind: 'literal', text: whole, at, value: new Uint(BigInt(digits)) };
  const [name] = matchAt(NAME, source, at) ?? [];
  if (name && WORDS.has(name)) return { kind: 'literal', text: name, at, value: WORDS.get(name) ?? null };
  if (name) return { kind: name === 'in' ? 'symbol' : 'name', text: name, at };
  const [symbol] = matchAt(SYMBOL, source, at) ?? [];
  if (symbol) return { kind: 'symbol', text: symbol, at };
  throw new CompileError(`\`${source[at]}\` cannot stand here`, at);
}

function quoted(source: string, start: number, [opening, isBytes, isRaw, quote = '']: RegExpExecArray): Token {
  const encoder = new TextEncoder();
  const codes: number[] = [];
  let at = start + opening.length;
  while (!source.startsWith(quote, at)) {
    const character = String.fromCodePoint(source.codePointAt(at) ?? 0);
    if (at >= source.length || (quote.length === 1 && /[\r\n]/.test(character)))
      throw new CompileError('this string has no closing quote', start);
    if (character !== '\\' || isRaw) {
      codes.push(...(isBytes ? encoder.encode(character) : [character.codePointAt(0) ?? 0]));
      at += character.length;
      continue;
    }
    const [escaped, letter, hex, octal, short, long] = matchAt(ESCAPE, source, at) ?? [];
    const code = letter
      ? (CONTROLS[letter] ?? letter.charCodeAt(0))
      : Number.parseInt(octal ?? hex ?? short ?? long ?? '', octal ? 8 : 16);
    if (!escaped || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) || (isBytes && (short ?? long)))
      throw new CompileError(`\`${source.slice(at, at + 2)}\` is no escape. For a backslash, write two`, at);
    codes.push(code);
    at += escaped.length;
  }
  const value = isBytes ? Uint8Array.from(codes) : codes.map((code) => String.fromCodePoint(code)).join('');
  return { kind: 'literal', text: source.slice(start, at + quote.length), at: start, value };
}
