import { allocateText, paid, spend } from '../budget';
import { fail } from '../errors';
import { floatText } from '../values/float-text';
import { intText, toDouble, truncate } from '../values/int';
import { repr, str } from '../values/repr';
import { Dict } from '../values/table';
import { Float, isInt, isNumeric, Tuple, typeName, type Value } from '../values/value';

const RADIXES = new Map(Object.entries({ d: 10, i: 10, o: 8, x: 16, X: 16 }));

/** The `%` operator on a string. */
export function interpolate(template: string, operand: Value): string {
  const args = operand instanceof Tuple ? operand.items : [operand];
  let used = 0;
  let result = '';
  let offset = 0;
  allocateText(template.length);

  function keyed(): Value {
    const end = template.indexOf(')', offset);
    if (end < 0) fail('incomplete format key');
    if (!(operand instanceof Dict)) fail('format requires a mapping');
    const key = template.slice(offset + 1, end);
    offset = end + 1;
    const value = operand.get(key);
    return value === undefined ? fail(`key not found: ${key}`) : value;
  }

  for (let percent = template.indexOf('%'); percent >= 0; percent = template.indexOf('%', offset)) {
    spend(4);
    result += template.slice(offset, percent);
    offset = percent + 1;
    if (template[offset] === '%') result += paid('%');
    else {
      const value = template[offset] === '(' ? keyed() : args[used++];
      const conversion = template[offset] ?? fail('incomplete format');
      if (value === undefined) fail('not enough arguments for format string');
      result += paid(convert(conversion, value));
    }
    offset++;
  }
  if (used < args.length && !(operand instanceof Dict)) fail('too many arguments for format string');
  return result + template.slice(offset);
}

function convert(conversion: string, value: Value): string {
  if (conversion === 's') return str(value);
  if (conversion === 'r') return repr(value);
  if (conversion === 'c') return character(value);
  const radix = RADIXES.get(conversion);
  if (!radix && !'efgEFG'.includes(conversion)) fail(`unknown conversion %${conversion}`);
  if (!isNumeric(value)) fail(`%${conversion} format requires ${radix ? 'integer' : 'float'}, not ${typeName(value)}`);
  const style = conversion.toLowerCase();
  const text = radix
    ? intText(value instanceof Float ? truncate(value.value) : value, radix)
    : floatText(toDouble(value), style);
  return style === conversion ? text : text.toUpperCase();
}

function character(value: Value): string {
  if (isInt(value)) return fromCodePoint(Number(value));
  if (typeof value === 'string' && isOneCodePoint(value)) return value;
  return fail('%c format requires an int or a single-character string');
}

export function fromCodePoint(code: number): string {
  if (code < 0 || code > 0x10ffff) fail(`Unicode code point ${code} out of range`);
  return code >= 0xd800 && code < 0xe000 ? '\uFFFD' : String.fromCodePoint(code);
}

export function isOneCodePoint(text: string): boolean {
  return text.length <= 2 && [...text].length === 1;
}
