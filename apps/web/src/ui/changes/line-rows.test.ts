import fc from 'fast-check';
import { expect, it } from 'vitest';
import { lineRows } from './line-rows';

const signs = { removed: '-', added: '+', same: ' ', gap: '…' };
const shown = (before, after) => lineRows(before, after).map(({ kind, text }) => signs[kind] + text);

it('shows a changed line among its neighbours', () => {
  const text = [...'abcdefghijk'].join('\n');
  expect(shown(text, text.replace('f', 'F'))).toEqual([
    '…3 unchanged lines',
    ...[' d', ' e', '-f', '+F', ' g', ' h'],
    '…3 unchanged lines',
  ]);
});

it('shows both sides of values that read alike, and one side of a new value', () => {
  expect([shown('a', 'a'), shown(undefined, 'a\n')]).toEqual([['-a', '+a'], ['+a']]);
});

it('breaks a huge line into rows, losing nothing', () => {
  const line = '😀x'.repeat(5000);
  const rows = lineRows(undefined, line);
  expect([rows.length, rows.map(({ text }) => text).join('')]).toEqual([5, line]);
});

it('accounts for every line of both sides', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 30, size: 'max' });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const rows = lineRows(before.join('\n'), after.join('\n'));
      const count = (other) =>
        rows.reduce((sum, { kind, text }) => sum + (kind === 'gap' ? parseInt(text, 10) : Number(kind !== other)), 0);
      expect([count('added'), count('removed')]).toEqual([before.length, after.length]);
    }),
  );
});
