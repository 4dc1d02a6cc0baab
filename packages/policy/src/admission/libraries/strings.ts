import {
  type CelValue,
  charactersOf,
  decode,
  type Functions,
  fail,
  type Int,
  isCelMap,
  isList,
  keysOf,
  known,
  type List,
  lookUp,
  type Meter,
  numberIn,
  order,
  patternFor,
  scan,
  TypeValue,
  textOf,
  typeOf,
  withLongExponent,
} from '@veranda/cel';

const ESCAPES: Readonly<Record<string, string>> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
  '\\': '\\',
  '"': '"',
};
const SPACE = /\p{White_Space}/u;

function inRange(index: Int, length: number): number {
  return index >= 0 && index <= length ? Number(index) : fail(`index out of range: ${index}`);
}

function substring(text: string, from: Int, to: Int | undefined, meter: Meter): string {
  scan(text.length, meter);
  const characters = charactersOf(text, meter);
  if (to !== undefined && from > to) fail(`invalid substring range. start: ${from}, end: ${to}`);
  const part = characters.slice(inRange(from, characters.length), inRange(to ?? characters.length, characters.length));
  return typeof part === 'string' ? part : part.join('');
}

function position(
  method: 'indexOf' | 'lastIndexOf',
  text: string,
  part: string,
  from: Int | undefined,
  meter: Meter,
): number {
  const { length } = charactersOf(text, meter);
  if (from !== undefined && from < 0) inRange(from, length);
  if (from !== undefined && from >= length) return part === '' ? length : -1;
  scan(text.length, meter);
  meter.exert((text.length * part.length) / 200);
  const at = text[method](part, from === undefined ? undefined : substring(text, 0, from, meter).length);
  return at < 0 ? at : charactersOf(text.slice(0, at), meter).length;
}

/** At most `most` parts, of which the last holds the rest. */
function split(text: string, separator: string, most: Int, meter: Meter): string[] {
  scan(2 * text.length, meter);
  meter.exert(separator === '' ? text.length : text.length / 4);
  const parts = separator === '' ? [...text] : text.split(separator);
  if (most < 0 || most >= parts.length) return parts;
  const last = Number(most) - 1;
  return last < 0 ? [] : [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function replace(text: string, old: string, by: string, most: Int, meter: Meter): string {
  const all = old === '' ? ['', ...split(text, '', -1, meter), ''] : split(text, old, -1, meter);
  const count = most < 0 ? all.length : Number(most) + 1;
  meter.exert((Math.min(count, all.length) * by.length) / 4);
  return [all.slice(0, count).join(by), ...all.slice(count)].join(old);
}

function join(list: List, separator: string, meter: Meter): string {
  meter.exert(list.length);
  const parts = list.map((item) =>
    typeof known(item) === 'string' ? (item as string) : fail(`join: invalid input: ${textOf(item)}`),
  );
  scan(2 * parts.reduce((sum, part) => sum + part.length + separator.length, 0), meter);
  return parts.join(separator);
}

function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (end > start && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function quote(text: string): string {
  return `"${text.replace(/[\p{Cc}\\"]/gu, (found) => (ESCAPES[found] ? `\\${ESCAPES[found]}` : found))}"`;
}

function findAll(text: string, pattern: string, most: Int, meter: Meter): string[] {
  const matcher = patternFor(text, pattern, meter).matcher(text);
  const found: string[] = [];
  for (let end = -1; (most < 0 || found.length < most) && matcher.find(); end = matcher.end()) {
    // Each search may read all the rest of the text.
    meter.exert(20 + (text.length - matcher.end()) / 20);
    if (matcher.end() > end) found.push(matcher.group() ?? '');
  }
  return found;
}

/** For `%s`. Within a list or a map, values are written as literals. */
function shown(value: CelValue, isInside: boolean, meter: Meter): string {
  meter.exert(typeof value === 'string' ? 5 + value.length / 4 : 5);
  const inside = (item: CelValue): string => shown(item, true, meter);
  if (isList(value)) return `[${value.map(inside).join(', ')}]`;
  if (isCelMap(value)) {
    const entries = keysOf(value, meter).map((key) => `${inside(key)}:${inside(lookUp(value, key) ?? null)}`);
    return `{${entries.sort(order).join(', ')}}`;
  }
  if (value === null || value instanceof TypeValue) return value?.value ?? 'null';
  const type = typeOf(value);
  const text =
    value instanceof Uint8Array
      ? decode(value, meter)
      : (textOf(value) ?? fail(`string clause cannot be used on ${type}`));
  if (!isInside) return text;
  if (type === 'string' || type === 'bytes') return `${type === 'bytes' ? 'b' : ''}${quote(text)}`;
  if (type === 'timestamp' || type === 'duration') return `${type}(${quote(text)})`;
  return type === 'double' ? Number(numberIn(value)).toFixed(6) : text;
}

function clause(verb: string, digits: number, value: CelValue, meter: Meter): string {
  const [type, number] = [typeOf(value), numberIn(value)];
  if (verb === 's') return shown(value, false, meter);
  if (type === 'double' && verb === 'e') return withLongExponent(Number(number).toExponential(digits));
  if (type === 'double' && verb === 'f') {
    meter.exert(1000);
    return Number(number).toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  }
  if (verb === 'X') return clause('x', digits, value, meter).toUpperCase();
  if (type === 'bool' && verb === 'b') return value ? '1' : '0';
  if (verb === 'x' && (typeof value === 'string' || value instanceof Uint8Array)) {
    meter.exert(value.length);
    return Buffer.from(value).toString('hex');
  }
  const radix = { d: 10, b: 2, o: 8, x: 16 }[verb];
  return radix && number !== undefined && type !== 'double'
    ? number.toString(radix)
    : fail(`error during formatting: %${verb} cannot be used on ${type}`);
}

function format(text: string, values: List, meter: Meter): string {
  scan(text.length, meter);
  let index = 0;
  return text.replace(/%(?:\.(\d{1,2}))?(.?)/gs, (_clause, digits: string | undefined, verb: string) => {
    if (verb === '%') return '%';
    if (index >= values.length) fail(`index ${index} out of range`);
    return clause(verb, Math.min(20, Number(digits ?? 6)), values[index++] ?? null, meter);
  });
}

function rewriting(rewrite: (text: string) => string): (text: string, meter: Meter) => string {
  return (text, meter) => {
    scan(text.length, meter);
    meter.exert(text.length / 2);
    return rewrite(text);
  };
}

export const STRINGS: Functions = {
  'string.charAt(int): string': (text: string, index: Int, meter: Meter) => {
    const characters = charactersOf(text, meter);
    return characters[inRange(index, characters.length)] ?? '';
  },
  ...Object.fromEntries(
    (['indexOf', 'lastIndexOf'] as const).flatMap((name) => [
      [
        `string.${name}(string): int`,
        (text: string, part: string, meter: Meter) => position(name, text, part, undefined, meter),
      ],
      [`string.${name}(string, int): int`, position.bind(undefined, name)],
    ]),
  ),
  'string.lowerAscii(): string': rewriting((text) => text.replace(/[A-Z]+/g, (it) => it.toLowerCase())),
  'string.upperAscii(): string': rewriting((text) => text.replace(/[a-z]+/g, (it) => it.toUpperCase())),
  'string.trim(): string': rewriting(trim),
  'strings::quote(string): string': rewriting(quote),
  'string.replace(string, string): string': (text: string, old: string, by: string, meter: Meter) =>
    replace(text, old, by, -1, meter),
  'string.replace(string, string, int): string': replace,
  'string.split(string): list(string)': (text: string, separator: string, meter: Meter) =>
    split(text, separator, -1, meter),
  'string.split(string, int): list(string)': split,
  'string.substring(int): string': (text: string, from: Int, meter: Meter) => substring(text, from, undefined, meter),
  'string.substring(int, int): string': substring,
  'list(string).join(): string': (list: List, meter: Meter) => join(list, '', meter),
  'list(string).join(string): string': join,
  'string.format(list(dyn)): string': format,
  'string.find(string): string': (text: string, pattern: string, meter: Meter) =>
    findAll(text, pattern, 1, meter)[0] ?? '',
  'string.findAll(string): list(string)': (text: string, pattern: string, meter: Meter) =>
    findAll(text, pattern, -1, meter),
  'string.findAll(string, int): list(string)': findAll,
};
