import { allocateText, descend, paid, spend } from '../budget';
import { floatText } from './float-text';
import { intText } from './int';
import { Struct } from './struct';
import { Dict, ValueSet } from './table';
import { decodeUtf8, decodeValidUtf8 } from './utf8';
import { Bytes, Callable, Float, isInt, List, Range, type StarlarkObject, Tuple, type Value, View } from './value';

const NEEDS_ESCAPE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const BYTE_NEEDS_ESCAPE = /["\\]|[^ -~]/g;
const SHORT_ESCAPES = new Map([...'\x07\b\f\n\r\t\v"\\'].map((char, index) => [char, `\\${'abfnrtv"\\'[index]}`]));
const BRIEF_LENGTH = 200;

function quote(text: string, special: RegExp, highestByte: number): string {
  spend(text.length);
  allocateText(text.length);
  const escaped = text.replace(special, (char) => {
    const code = char.codePointAt(0) ?? 0;
    const [letter, width] = code <= highestByte ? ['x', 2] : code <= 0xffff ? ['u', 4] : ['U', 8];
    return paid(SHORT_ESCAPES.get(char) ?? `\\${letter}${code.toString(16).padStart(width, '0')}`);
  });
  return `"${escaped}"`;
}

export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof Bytes ? decodeUtf8(value.binary) : repr(value);
}

/** Cut short, for a message. */
export function briefRepr(value: Value): string {
  const text = repr(value);
  return text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)}...` : text;
}

/** `path` holds the containers that are being written. */
export function repr(value: Value, path: Value[] = []): string {
  spend(2);
  if (typeof value === 'string') return quote(value, NEEDS_ESCAPE, 0x7f);
  if (isInt(value)) return paid(intText(value));
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value instanceof Float) return paid(floatText(value.value));
  descend(path.length);
  if ((value instanceof List || value instanceof Dict) && path.includes(value)) {
    return value instanceof List ? '[...]' : '{...}';
  }
  path.push(value);
  const text = objectRepr(value, (item) => repr(item, path));
  path.pop();
  return paid(text);
}

function objectRepr(value: StarlarkObject, write: (item: Value) => string): string {
  const list = (items: readonly Value[]): string => items.map(write).join(', ');
  if (value instanceof List) return `[${list(value.items)}]`;
  if (value instanceof Tuple) return `(${list(value.items)}${value.items.length === 1 ? ',' : ''})`;
  if (value instanceof ValueSet) return `set([${list(value.keys())}])`;
  if (value instanceof Dict) {
    return `{${Array.from(value.entries(), (entry) => `${write(entry.key)}: ${write(entry.value)}`).join(', ')}}`;
  }
  if (value instanceof Bytes) {
    const text = decodeValidUtf8(value.binary);
    return `b${text === undefined ? quote(value.binary, BYTE_NEEDS_ESCAPE, 0xff) : write(text)}`;
  }
  if (value instanceof Range) {
    const { start, stop, step } = value;
    return `range(${list(step !== 1 ? [start, stop, step] : start !== 0 ? [start, stop] : [stop])})`;
  }
  if (value instanceof View) return `${write(value.source)}.${value.method}()`;
  if (value instanceof Struct) {
    if (value.label !== undefined) return value.label;
    const members = value.entries().map(([name, member]) => `${name} = ${write(member)}`);
    return `struct(${members.join(', ')})`;
  }
  return value instanceof Callable ? value.toString() : `<${value.type}>`;
}
