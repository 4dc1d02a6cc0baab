import { expect, it } from 'vitest';
import { parseInFull } from './parse-document';

it.each<[string, (depth: number) => string]>([
  ['flow lists', (depth) => `${'['.repeat(depth)}a${']'.repeat(depth)}`],
  ['flow maps', (depth) => `${'{a: '.repeat(depth)}"b"${'}'.repeat(depth)}`],
  ['block lists', (depth) => `${'- '.repeat(depth)}a\n`],
])('reads %s to the limit, and gives up right past it', (_name, nested) => {
  expect(parseInFull(nested(200)).fault).toBeUndefined();
  for (const depth of [201, 1_000_000]) {
    const { fault } = parseInFull(nested(depth));
    expect(fault?.message).toContain('more than 200 levels');
    expect(fault?.offset).toBeLessThan(1000);
  }
});

it.each(['a:\n#c\n  own\nb: 1\n', 'x:\n  a:\n #c\n#d\n    own\n  b: 1\n', '- a:\n#c\n    own\n- b\n'])(
  'reads a comment without a space like one with it, in %j',
  (text) => {
    const { fault, value } = parseInFull(text);
    expect([fault, value]).toEqual([undefined, parseInFull(text.replaceAll('#', '# ')).value]);
    expect(JSON.stringify(value)).toContain('"a":"own"');
  },
);
