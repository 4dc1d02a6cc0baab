import type { Scalar } from '../values';
import type { Spelling } from './nodes';

function spellings(value: Scalar, ...words: string[]): [string, Scalar][] {
  const capitalised = (word: string): string => word.replace(/[a-z]/, (letter) => letter.toUpperCase());
  return words.flatMap((word) => [word, capitalised(word), word.toUpperCase()]).map((word) => [word, value]);
}

const WORDS = new Map<string, Scalar>([
  ...spellings(null, '', '~', 'null'),
  ...spellings(true, 'y', 'yes', 'true', 'on'),
  ...spellings(false, 'n', 'no', 'false', 'off'),
  ...spellings(Number.POSITIVE_INFINITY, '.inf', '+.inf'),
  ...spellings(Number.NEGATIVE_INFINITY, '-.inf'),
  ...['.nan', '.NaN', '.NAN'].map((word): [string, Scalar] => [word, Number.NaN]),
]);

const LONGEST_WORD = Math.max(...[...WORDS.keys()].map((word) => word.length));

const COLON = ':'.charCodeAt(0);
const SMALL_INTEGER = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;

/** Reads an unquoted scalar as Kubernetes does, which is neither YAML 1.1 nor 1.2: `on` is true, `12:30` a string. */
export function readPlainScalar(source: string): Scalar {
  const word = source.length > LONGEST_WORD ? undefined : WORDS.get(source);
  if (word !== undefined) return word;
  // Signs, the point and digits all come before the colon.
  if (source.charCodeAt(0) >= COLON || !/^[-+.\d]/.test(source)) return source;
  if (SMALL_INTEGER.test(source)) return Number(source);
  const digits = source.startsWith('.') ? source : source.replaceAll('_', '');
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude !== undefined) {
    const integer = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : source;
}

export function readScalar({ source, style }: Spelling, tag?: string): Scalar {
  if (tag === undefined) return style === 'plain' ? readPlainScalar(source) : source;
  return /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag) ? readPlainScalar(source) : source;
}
