import type { LineEnd } from './nodes';

/** The offset after a sticky pattern's match, or the same offset if it does not match there. */
export function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

const REST_OF_LINE = /[^\r\n]*/y;
const SPACE = /[ \t\r\n]*/y;

export function lineEndAt(text: string, offset: number): number {
  return skip(REST_OF_LINE, text, offset);
}

export function lineStartAt(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Skips white space and comments. */
export function skipTrivia(text: string, offset: number): number {
  let at = skip(SPACE, text, offset);
  while (text[at] === '#') at = skip(SPACE, text, lineEndAt(text, at));
  return at;
}

export function lineEndOf(text: string): LineEnd {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function withLineEnd(text: string, lineEnd: LineEnd): string {
  return lineEnd === '\n' && !text.includes('\r') ? text : text.replace(/\r?\n/g, lineEnd);
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** A slice keeps the whole of the text that it was cut from in memory. This copy does not. */
export function ownCopyOf(text: string): string {
  return ` ${text}`.slice(1);
}
