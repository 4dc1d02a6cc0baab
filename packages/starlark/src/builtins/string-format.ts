import { paid, spend } from '../budget';
import { fail } from '../errors';
import { repr, str } from '../values/repr';
import type { Dict } from '../values/table';
import type { Tuple, Value } from '../values/value';

export function format(template: string, args: Tuple, named: Dict): string {
  const braces = /\{\{|\}\}|\{[^{}]*\}|[{}]/g;
  let numbering: 'automatic' | 'manual' | undefined;
  let next = 0;

  function argument(name: string): Value {
    if (!/^\d*$/.test(name)) {
      if (/[.[]/.test(name)) fail(`attribute and element syntax is not supported in replacement fields: ${name}`);
      return named.has(name) ? (named.get(name) ?? null) : fail(`keyword ${name} not found`);
    }
    const style = name === '' ? 'automatic' : 'manual';
    numbering ??= style;
    if (numbering !== style) fail(`cannot switch from ${numbering} to ${style} field numbering`);
    const value = args.items[name === '' ? next++ : Number(name)];
    return value === undefined ? fail('tuple index out of range') : value;
  }

  function expand(field: string): string {
    if (field === '{{' || field === '}}') return field.charAt(0);
    if (field.length === 1) fail(field === '{' ? "unmatched '{' in format" : "single '}' in format");
    const [, name = '', conversion = 's', specification] = /^\{([^!:]*)(?:!([^:]*))?(?::(.*))?\}$/s.exec(field) ?? [];
    if (specification) fail(`format spec features are not supported in replacement fields: ${specification}`);
    if (conversion !== 's' && conversion !== 'r') fail(`unknown conversion "${conversion}"`);
    return conversion === 's' ? str(argument(name)) : repr(argument(name));
  }

  let result = '';
  let offset = 0;
  for (const { 0: field, index } of paid(template).matchAll(braces)) {
    spend(16);
    result += template.slice(offset, index) + paid(expand(field));
    offset = index + field.length;
  }
  return result + template.slice(offset);
}
