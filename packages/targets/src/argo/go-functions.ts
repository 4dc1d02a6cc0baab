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
  if (Array.isArray(datum)) return `[${datum.map(printed).join(' ')}]`;
  return isMap(datum)
    ? `map[${Object.keys(datum)
        .sort()
        .map((key) => `${key}:${printed(datum[key])}`)
        .join(' ')}]`
    : String(datum);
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
const item = (holder: Datum, key: Datum): Datum => valueAt(holder, [typeof key === 'number' ? key : text(key)]);
const indented = (count: Datum, lines: Datum): string =>
  text(lines).replace(/^/gm, ' '.repeat(Math.min(Number(count), 1000)));

/** Go's own functions, and those of Sprig and Argo CD that name and place things. */
export const GO_FUNCTIONS: Readonly<Record<string, (...args: Datum[]) => Datum>> = {
  eq: (first, ...others) => others.some((other) => sameValue(first, other)),
  ne: (a, b) => !sameValue(a, b),
  not: (datum) => !isTrue(datum),
  and: (...all) => (all.every(isTrue) ? all.at(-1) : all.find((datum) => !isTrue(datum))),
  or: (...all) => all.find(isTrue) ?? all.at(-1),
  len: (datum) => (!datum || isScalar(datum) ? Buffer.byteLength(text(datum)) : Object.keys(datum).length),
  index: (holder, ...keys) => keys.reduce(item, holder) ?? '',
  print: (...all) => all.map(text).join(''),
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
  quote: (datum) => JSON.stringify(text(datum)),
  squote: (datum) => `'${text(datum)}'`,
  toString: (datum: Datum) => printed(datum),
  indent: indented,
  nindent: (count, lines) => `\n${indented(count, lines)}`,
  toJson: (datum) =>
    JSON.stringify(datum ?? null, (_key, value) => (typeof value === 'bigint' ? Number(value) : value)),
  toYaml: (datum) => stringifyYaml(datum ?? null).trimEnd(),
  fromYaml: (datum) => parseDocument(text(datum)).value,
  fromYamlArray: (datum) => parseDocument(text(datum)).value,
  normalize: (datum) => normalized(text(datum)),
};
