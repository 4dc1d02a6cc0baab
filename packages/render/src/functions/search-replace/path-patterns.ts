import type { FieldPath } from '@veranda/krm';
import { RE2JS } from 're2js';
import type { Source } from '../../toolkit/contract';
import { compilePattern } from '../../toolkit/patterns';

/** For `spec.**.ports[*].name`: `*` is one segment and `**` any number. Dots inside a key separate segments too. */
export function fieldMatcher(setting: Source): (path: FieldPath) => boolean {
  const segment = (written: string): string => {
    if (written === '**') return '(?:\\.[^.]*)*';
    if (written === '*') return '\\.[^.]*';
    const [key = '', ...indexes] = written.split(/(?=\[)/);
    const positions = indexes.map((index) => (index === '[*]' ? '\\[\\d+\\]' : RE2JS.quote(index)));
    return `\\.${key === '*' ? '[^.\\[]*' : RE2JS.quote(key)}${positions.join('')}`;
  };
  const pattern = compilePattern(setting, setting.value.split('.').map(segment).join(''));
  return (path) => pattern.matches(path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join(''));
}

const GLOB_TOKEN = /\*\*\/|\/\*\*$|\\.|\[[^\][]+\]|./gsu;
const WILDCARDS = new Map([
  ['**/', '(?:.*/)?'],
  ['/**', '/.*'],
  ['*', '[^/]*'],
  ['?', '[^/]'],
]);

/** Glob libraries compile to JavaScript expressions, which a pattern with many stars makes backtrack without end. */
export function fileMatcher(setting: Source): (file: string) => boolean {
  let depth = 0;
  const translate = (token: string): string => {
    if (token === '{' || (token === '}' && depth > 0)) {
      depth += token === '{' ? 1 : -1;
      return token === '{' ? '(?:' : ')';
    }
    if (token === ',' && depth > 0) return '|';
    if (token.startsWith('[') && token.length > 1) return token.replace(/^\[!/, '[^');
    return WILDCARDS.get(token) ?? RE2JS.quote(token.replace(/^\\(?=.)/, ''));
  };
  const pattern = compilePattern(setting, setting.value === '**' ? '.*' : setting.value.replace(GLOB_TOKEN, translate));
  return (file) => pattern.matches(file);
}
