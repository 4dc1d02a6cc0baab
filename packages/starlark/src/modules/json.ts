import { allocateText, descend, paid, scan, spend } from '../budget';
import { Fault, fail } from '../errors';
import { builtins } from '../values/builtin';
import { compare } from '../values/compare';
import { expectString } from '../values/expect';
import { collect, isIterable } from '../values/iterate';
import { repr } from '../values/repr';
import { namespace, Struct } from '../values/struct';
import { Dict } from '../values/table';
import { Float, isNumeric, typeName, type Value } from '../values/value';
import { decodeJson, JsonTokens } from './json-decode';

/** Go escapes the characters of HTML too, but only in a string that is not all printable ASCII. */
function quote(text: string): string {
  scan(text.length);
  const json = paid(JSON.stringify(text));
  if (!/[^ -\x7f]/.test(text)) return json;
  return json.replace(/[<>&\u2028\u2029]/g, (char) => paid(`\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`));
}

function sortedMembers(dict: Dict): [string, Value][] {
  const members = Array.from(dict.entries(), ({ key, value }): [string, Value] =>
    typeof key === 'string' ? [key, value] : fail(`dict has ${typeName(key)} key, want string`),
  );
  return members.sort(([a], [b]) => compare(a, b));
}

function encode(value: Value, path: Value[] = []): string {
  spend(4);
  if (value === null || typeof value === 'boolean') return String(value);
  if (typeof value === 'string') return quote(value);
  if (value instanceof Float && !Number.isFinite(value.value)) fail(`cannot encode non-finite float ${repr(value)}`);
  if (isNumeric(value)) return repr(value);
  if (path.includes(value)) fail('cycle in JSON structure');
  descend(path.length);
  path.push(value);
  let text: string;
  if (value instanceof Dict || value instanceof Struct) {
    const members = value instanceof Dict ? sortedMembers(value) : value.entries();
    text = `{${members.map(([key, member]) => `${quote(key)}:${encode(member, path)}`).join()}}`;
  } else {
    const items = isIterable(value) ? collect(value) : fail(`cannot encode ${typeName(value)} as JSON`);
    text = `[${items.map((item) => encode(item, path)).join()}]`;
  }
  path.pop();
  return paid(text);
}

function indent(source: Value, prefixValue: Value = '', unitValue: Value = '\t'): Value {
  const text = expectString(source);
  const [prefix, unit] = [expectString(prefixValue, 'prefix'), expectString(unitValue, 'indent')];
  decodeJson(text);
  const tokens = new JsonTokens(text);
  let [result, previous, depth] = ['', '', 0];
  for (let token = tokens.next(); token; previous = token, token = tokens.next()) {
    const opened = previous === '[' || previous === '{';
    const closes = token === ']' || token === '}';
    depth += Number(opened) - Number(closes);
    if (opened !== closes || previous === ',') {
      allocateText(1 + prefix.length + unit.length * depth);
      result += `\n${prefix}${unit.repeat(depth)}`;
    }
    result += paid(token === ':' ? ': ' : token);
  }
  return result;
}

function decode(source: Value, fallback?: Value): Value {
  const text = expectString(source);
  try {
    return decodeJson(text);
  } catch (error) {
    if (fallback === undefined || !(error instanceof Fault) || error.kind === 'limit') throw error;
    // Making an error is slow.
    spend(200);
    return fallback;
  }
}

export function jsonModule(): Value {
  const members = builtins(
    {
      decode: ['x, /, default?', decode],
      encode: ['x, /', (value) => encode(value)],
      encode_indent: ['x, /, *, prefix?, indent?', (value, prefix, unit) => indent(encode(value), prefix, unit)],
      indent: ['text, /, *, prefix?, indent?', indent],
    },
    'json.',
  );
  return namespace('json', members);
}
