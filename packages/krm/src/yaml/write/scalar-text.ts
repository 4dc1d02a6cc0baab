import { type Scalar, sameValue } from '../../values';
import type { ScalarStyle, Spelling } from '../nodes';
import { readPlainScalar, readScalar } from '../scalars';

// What YAML cannot hold unescaped, and what Kubernetes' parser would take for a line break.
const NEEDS_ESCAPE = /[^\t\n\x20-\x7E\xA0-\u2027\u202A-\uD7FF\uE000-\uFEFE\uFF00-\uFFFD\u{10000}-\u{10FFFF}]/u;
const NOT_PLAIN = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](\s|$)|^(---|\.\.\.)(\s|$)|[\n\t]|:(\s|$)|\s#|\s$|^<<$/;
// Strings to Kubernetes, but times, dates and the like to YAML 1.1 tools that may read the same file.
const LOOKALIKE = /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.\d*)?$|^\d{4}-\d\d?-\d\d?([Tt ]|$)|^=$/;

export function doubleQuoted(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(new RegExp(NEEDS_ESCAPE, 'gu'), escaped);
}

/** A scalar on one line, as `spelling` if that reads as the value, else at least in its style if that can hold it. */
export function inlineScalar(value: Scalar, spelling: Spelling | undefined, inFlow: boolean): string {
  const exact = spelling !== undefined && sameValue(readScalar(spelling), value);
  if (typeof value !== 'string') return exact && spelling.source !== '' ? spelling.source : canonical(value);
  const style = spelling?.style ?? 'plain';
  if (NEEDS_ESCAPE.test(value) || value.includes('\n') || style === 'double') return doubleQuoted(value);
  if (style === 'single') return `'${value.replaceAll("'", "''")}'`;
  const plain = !NOT_PLAIN.test(value) && readPlainScalar(value) === value && !(inFlow && /[,[\]{}?:]/.test(value));
  if (plain && (exact || !LOOKALIKE.test(value))) return value;
  return value.includes('"') || value.startsWith('|')
    ? inlineScalar(value, { source: value, style: 'single' }, inFlow)
    : doubleQuoted(value);
}

function canonical(value: Exclude<Scalar, string>): string {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return String(value);
  if (!Number.isFinite(value)) return String(value).replace('NaN', '.nan').replace('Infinity', '.inf');
  // Written as digits alone, a large float would read back as an integer.
  return Number.isInteger(value) ? value.toExponential() : String(value);
}

/**
 * A string as a block scalar whose lines are indented `step` more than its key, if it should be one and can be.
 * Text that ends in blank lines is not: they would be mistaken for the spacing of the file.
 */
export function blockScalar(
  value: Scalar,
  style: ScalarStyle | undefined,
  step: number,
): { header: string; lines: string[] } | undefined {
  if (typeof value !== 'string' || NEEDS_ESCAPE.test(value)) return undefined;
  if (style === 'double' || (!value.includes('\n') && style !== 'literal' && style !== 'folded')) return undefined;
  const lines = value.replace(/\n$/, '').split('\n');
  const indented = /^\n*[ \t]/.test(value);
  if (lines.at(-1)?.trim() === '' || (indented && step > 9)) return undefined;
  const indicator = style === 'folded' && lines.length === 1 ? '>' : '|';
  return { header: `${indicator}${indented ? step : ''}${value.endsWith('\n') ? '' : '-'}`, lines };
}
