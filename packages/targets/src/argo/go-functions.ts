import { createHash } from 'node:crypto';
import {
  baseNameOf,
  folderOf,
  isMap,
  isScalar,
  joinPaths,
  listAt,
  parseDocument,
  sameValue,
  stringifyYaml,
  type Value,
  valueAt,
} from '@veranda/krm';
import { incomplete } from '../output/output';

/** Undefined is a key that a map lacks. */
export type Datum = Value | undefined;

export function isTrue(datum: Datum): boolean {
  return !datum || isScalar(datum) ? Boolean(datum) : Object.keys(datum).length > 0;
}

/** As Go prints it. */
export function printed(datum: Datum): string {
  if (datum === undefined || datum === null) return '<no value>';
  if (typeof datum === 'number' || typeof datum === 'bigint') return printedNumber(Number(datum));
  if (Array.isArray(datum)) return `[${datum.map(printed).join(' ')}]`;
  return isMap(datum)
    ? `map[${Object.keys(datum)
        .sort()
        .map((key) => `${key}:${printed(datum[key])}`)
        .join(' ')}]`
    : String(datum);
}

/** Argo CD reads each number as a float, so a million is `1e+06`. */
function printedNumber(number: number): string {
  const isPlain = number === 0 || (Math.abs(number) >= 1e-4 && Math.abs(number) < 1e6);
  return isPlain ? String(number) : number.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

/** Go sorts the keys, and escapes what HTML would read. */
function asJson(datum: Datum): string {
  if (Array.isArray(datum)) return `[${datum.map(asJson).join(',')}]`;
  if (isMap(datum))
    return `{${Object.keys(datum)
      .sort()
      .map((key) => `${asJson(key)}:${asJson(datum[key])}`)
      .join(',')}}`;
  if (typeof datum !== 'string') return String(datum ?? null);
  return JSON.stringify(datum).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}

function withSortedKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  return isMap(value)
    ? Object.fromEntries(
        Object.keys(value)
          .sort()
          .map((key) => [key, withSortedKeys(value[key] ?? null)]),
      )
    : value;
}

/** A name that Kubernetes accepts. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/g, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');
}

const text = (datum: Datum): string => (datum === undefined || datum === null ? '' : printed(datum));
const present = (all: Datum[]): Datum[] => all.filter((datum) => datum !== undefined && datum !== null);
const item = (holder: Datum, key: Datum): Datum => valueAt(holder, [typeof key === 'number' ? key : text(key)]);
const indented = (count: Datum, lines: Datum): string =>
  text(lines).replace(/^/gm, ' '.repeat(Math.min(Number(count), 1000)));

/** Go's own functions, and those of Sprig and Argo CD that name and place things. */
export const GO_FUNCTIONS: Readonly<Record<string, (...args: Datum[]) => Datum>> = {
  eq: (first, ...others) => others.some((other) => sameValue(first, other)),
  ne: (a, b) => !sameValue(a, b),
  not: (datum) => !isTrue(datum),
  len: (datum) => (!datum || isScalar(datum) ? Buffer.byteLength(text(datum)) : Object.keys(datum).length),
  index: (holder, ...keys) => keys.reduce(item, holder) ?? '',
  // Go puts a space between two operands of which neither is a text.
  print: (...all) =>
    all
      .map(
        (datum, at) =>
          (at > 0 && typeof datum !== 'string' && typeof all[at - 1] !== 'string' ? ' ' : '') + text(datum),
      )
      .join(''),
  printf: (format, ...args) =>
    text(format).replace(/%.?/gs, (verb) => {
      if (!['%%', '%s', '%v', '%d', '%q'].includes(verb))
        throw incomplete(`Its template prints with ${verb}, which only Argo CD has.`);
      return verb === '%%' ? '%' : verb === '%q' ? JSON.stringify(text(args.shift())) : printed(args.shift());
    }),
  default: (fallback, datum) => (isTrue(datum) ? datum : fallback),
  coalesce: (...all) => all.find(isTrue),
  empty: (datum) => !isTrue(datum),
  ternary: (yes, no, test) => (test ? yes : no),
  hasKey: (map, key) => item(map, key) !== undefined,
  get: (map, key) => item(map, key) ?? '',
  dig: (...args) => args.slice(0, -2).reduce(item, args.at(-1)) ?? args.at(-2),
  list: (...all) => all.map((datum) => datum ?? null),
  has: (wanted, list) => listAt(list).some((it) => sameValue(it, wanted)),
  first: (list) => listAt(list)[0],
  last: (list) => listAt(list).at(-1),
  join: (separator, list) => listAt(list).map(text).join(text(separator)),
  splitList: (separator, datum) => text(datum).split(text(separator)),
  lower: (datum) => text(datum).toLowerCase(),
  upper: (datum) => text(datum).toUpperCase(),
  trim: (datum) => text(datum).trim(),
  trimPrefix: (prefix, datum) => text(datum).slice(text(datum).startsWith(text(prefix)) ? text(prefix).length : 0),
  trimSuffix: (suffix, datum) =>
    text(datum).slice(0, text(datum).length - (text(datum).endsWith(text(suffix)) ? text(suffix).length : 0)),
  hasPrefix: (prefix, datum) => text(datum).startsWith(text(prefix)),
  hasSuffix: (suffix, datum) => text(datum).endsWith(text(suffix)),
  contains: (part, datum) => text(datum).includes(text(part)),
  replace: (from, to, datum) => text(datum).split(text(from)).join(text(to)),
  trunc: (count, datum) => (Number(count) < 0 ? text(datum).slice(Number(count)) : text(datum).slice(0, Number(count))),
  base: (path) => baseNameOf(joinPaths(text(path))) || '.',
  dir: (path) => folderOf(text(path)) || '.',
  quote: (...all) =>
    present(all)
      .map((datum) => JSON.stringify(text(datum)))
      .join(' '),
  squote: (...all) =>
    present(all)
      .map((datum) => `'${text(datum)}'`)
      .join(' '),
  split: (separator, datum) =>
    Object.fromEntries(
      text(datum)
        .split(text(separator))
        .map((part, at) => [`_${at}`, part]),
    ),
  title: (datum) => text(datum).replace(/(?<![\p{L}\p{N}_])\p{L}/gu, (first) => first.toUpperCase()),
  b64enc: (datum) => Buffer.from(text(datum)).toString('base64'),
  b64dec: (datum) => Buffer.from(text(datum), 'base64').toString(),
  sha1sum: (datum) => createHash('sha1').update(text(datum)).digest('hex'),
  sha256sum: (datum) => createHash('sha256').update(text(datum)).digest('hex'),
  toString: (datum: Datum) => printed(datum),
  indent: indented,
  nindent: (count, lines) => `\n${indented(count, lines)}`,
  toJson: asJson,
  toYaml: (datum) => stringifyYaml(withSortedKeys(datum ?? null)).trimEnd(),
  fromYaml: (datum) => parseDocument(text(datum)).value,
  fromYamlArray: (datum) => parseDocument(text(datum)).value,
  normalize: (datum) => normalized(text(datum)),
};
