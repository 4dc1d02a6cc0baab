import { allocateText, paid, scan } from '../budget';
import { fail } from '../errors';
import { bound } from '../operators/subscript';
import { type Method, type Methods, method } from '../values/builtin';
import { expectString } from '../values/expect';
import { collect } from '../values/iterate';
import { findText } from '../values/search';
import { type Bytes, Tuple, type Value, View } from '../values/value';
import { CASE_METHODS } from './string-case';
import { format } from './string-format';
import { expectLimit, partition, rsplit, split, splitAt, splitLines, strip } from './string-split';

/** A method whose last parameters, `start` and `end`, choose the part of the text that it looks at. */
function windowed(look: (window: string, operand: Value, offset: number) => Value): Method<string> {
  return method('x, start?, end?', (text, operand, start = null, end = null) => {
    const offset = bound(start, text.length, 0);
    return look(text.slice(offset, bound(end, text.length, text.length)), operand, offset);
  });
}

function search(fromEnd: boolean, whenMissing: () => Value): Method<string> {
  return windowed((window, operand, offset) => {
    const index = findText(window, expectString(operand), fromEnd);
    return index < 0 ? whenMissing() : offset + index;
  });
}

function notFound(): never {
  return fail('substring not found');
}

function affix(test: 'startsWith' | 'endsWith'): Method<string> {
  return windowed((window, operand) =>
    (operand instanceof Tuple ? operand.items : [operand]).some((item) => {
      const part = expectString(item);
      scan(1 + part.length);
      return window[test](part);
    }),
  );
}

/** The text between occurrences. The empty string occurs around every code point. */
function between(text: string, part: string, limit: number): string[] {
  if (part !== '') return splitAt(text, part, limit);
  allocateText(16 * text.length);
  const pieces = ['', ...text, ''];
  return limit >= pieces.length ? pieces : [...pieces.slice(0, limit), pieces.slice(limit).join('')];
}

export function join(separator: string, pieces: readonly string[]): string {
  allocateText(pieces.reduce((sum, piece) => sum + piece.length, separator.length * Math.max(0, pieces.length - 1)));
  return pieces.join(separator);
}

function* codeUnits(text: string, asNumbers: boolean): Iterable<Value> {
  for (let index = 0; index < text.length; index++) yield asNumbers ? text.charCodeAt(index) : text.charAt(index);
}

function* codePoints(text: string, asNumbers: boolean): Iterable<Value> {
  for (const char of text) yield asNumbers ? (char.codePointAt(0) ?? 0) : char;
}

function pointView(name: string, asNumbers: boolean): Method<string> {
  return method('', (text) => new View('string.codepoints', text, name, () => codePoints(text, asNumbers)));
}

function unitView(name: string, asNumbers: boolean): Method<string> {
  return method('', (text) => {
    const at = (index: number): Value => (asNumbers ? text.charCodeAt(index) : text.charAt(index));
    return new View('string.elems', text, name, () => codeUnits(text, asNumbers), { length: text.length, at });
  });
}

export const STRING_METHODS: Methods<string> = {
  ...CASE_METHODS,
  codepoint_ords: pointView('codepoint_ords', true),
  codepoints: pointView('codepoints', false),
  count: windowed((window, part) => between(window, expectString(part), Infinity).length - 1),
  elem_ords: unitView('elem_ords', true),
  elems: unitView('elems', false),
  endswith: affix('endsWith'),
  find: search(false, () => -1),
  format: method('/, *args, **named', format),
  index: search(false, notFound),
  join: method('iterable', (separator, iterable) => {
    const pieces = collect(iterable).map((item) => expectString(item, 'element'));
    return join(separator, pieces);
  }),
  lstrip: method('cutset?', (text, cutset = null) => strip(text, cutset, { left: true })),
  partition: method('separator', (text, separator) => partition(text, separator, false)),
  removeprefix: method('prefix', (text, value) => {
    const prefix = expectString(value);
    return paid(text).startsWith(prefix) ? text.slice(prefix.length) : text;
  }),
  removesuffix: method('suffix', (text, value) => {
    const suffix = expectString(value);
    return paid(text).endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  }),
  replace: method('old, new, count?', (text, old, replacement, count = -1) =>
    join(expectString(replacement, 'new'), between(text, expectString(old, 'old'), expectLimit(count, 'count'))),
  ),
  rfind: search(true, () => -1),
  rindex: search(true, notFound),
  rpartition: method('separator', (text, separator) => partition(text, separator, true)),
  rsplit: method('separator?, maxsplit?', rsplit),
  rstrip: method('cutset?', (text, cutset = null) => strip(text, cutset, { right: true })),
  split: method('separator?, maxsplit?', split),
  splitlines: method('keepends?', splitLines),
  startswith: affix('startsWith'),
  strip: method('cutset?', (text, cutset = null) => strip(text, cutset, { left: true, right: true })),
};

export const BYTES_METHODS: Methods<Bytes> = {
  elems: method('', (bytes) => new View('bytes.elems', bytes, 'elems', () => codeUnits(bytes.binary, true))),
};
