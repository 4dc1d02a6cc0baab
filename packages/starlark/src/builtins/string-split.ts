import { allocateText, paid, scan, spend } from '../budget';
import { fail } from '../errors';
import { expectInt, expectString, wrongType } from '../values/expect';
import { findText, payForSearch } from '../values/search';
import { List, Tuple, type Value } from '../values/value';

const SPACE = /\p{White_Space}/u;

function isSpace(text: string, index: number): boolean {
  spend(2);
  return SPACE.test(text.charAt(index));
}

function expectSeparator(value: Value): string {
  return expectString(value, 'separator') || fail('empty separator');
}

/** A negative count means no limit. */
export function expectLimit(value: Value, what: string): number {
  const limit = Number(expectInt(value, what));
  return limit < 0 ? Infinity : limit;
}

export function splitAt(text: string, separator: string, limit: number): string[] {
  payForSearch(text, separator);
  const pieces: string[] = [];
  let start = 0;
  while (pieces.length < limit) {
    const end = text.indexOf(separator, start);
    if (end < 0) break;
    spend(2);
    pieces.push(paid(text.slice(start, end)));
    start = end + separator.length;
  }
  pieces.push(paid(text.slice(start)));
  return pieces;
}

function splitAtSpaces(text: string, limit: number): string[] {
  const pieces: string[] = [];
  for (let index = 0; index < text.length; index++) {
    if (isSpace(text, index)) continue;
    const start = index;
    if (pieces.length >= limit) index = text.length;
    while (index < text.length && !isSpace(text, index)) index++;
    pieces.push(paid(text.slice(start, index)));
  }
  return pieces;
}

function splitPieces(text: string, separator: string | null, limit: number): string[] {
  return separator === null ? splitAtSpaces(text, limit) : splitAt(text, separator, limit);
}

export function split(text: string, separator: Value = null, limit: Value = -1): Value {
  return new List(
    splitPieces(text, separator === null ? null : expectSeparator(separator), expectLimit(limit, 'maxsplit')),
  );
}

function mirror(text: string): string {
  spend(2 * text.length);
  allocateText(4 * text.length);
  return text.split('').reverse().join('');
}

export function rsplit(text: string, separator: Value = null, limit: Value = -1): Value {
  const mirrored = separator === null ? null : mirror(expectSeparator(separator));
  return new List(splitPieces(mirror(text), mirrored, expectLimit(limit, 'maxsplit')).map(mirror).reverse());
}

export function splitLines(text: string, keepEnds: Value = false): Value {
  if (typeof keepEnds !== 'boolean') wrongType(keepEnds, 'bool', 'keepends');
  const pieces = splitAt(text, '\n', Infinity);
  const last = pieces.pop();
  const lines = pieces.map((line) => (keepEnds ? `${line}\n` : line));
  return new List(last ? [...lines, last] : lines);
}

export function partition(text: string, value: Value, fromEnd: boolean): Value {
  const separator = expectSeparator(value);
  allocateText(text.length);
  const index = findText(text, separator, fromEnd);
  if (index < 0) return new Tuple(fromEnd ? ['', '', text] : [text, '', '']);
  return new Tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
}

export function strip(text: string, cutset: Value, sides: { left?: boolean; right?: boolean }): string {
  // In starlark-go an empty cutset means white space too.
  const characters = cutset === null ? '' : expectString(cutset, 'cutset');
  const isCut = (char: string): boolean => {
    scan(8 + characters.length);
    return characters === '' ? SPACE.test(char) : characters.includes(char);
  };
  const widthAt = (index: number): number => ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
  let start = 0;
  let end = text.length;
  while (sides.left && start < end && isCut(text.slice(start, start + widthAt(start)))) start += widthAt(start);
  while (sides.right && start < end && isCut(text.slice(end - widthAt(end - 2), end))) end -= widthAt(end - 2);
  return paid(text.slice(start, end));
}
