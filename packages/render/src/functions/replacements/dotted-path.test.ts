import { valueAt } from '@veranda/krm';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { locate, parseDottedPath } from './dotted-path';

const RESOURCE = {
  map: { plain: 'one', 'a.b': 'two', '-': 'three' },
  list: [
    { name: 'a.b', port: 80 },
    { name: 'a=b', port: 443 },
  ],
  words: ['x', 'y.z'],
  none: [],
};

const read = (path: string) =>
  locate(RESOURCE, parseDottedPath(path), { create: false, wildcards: false }).map((it) => valueAt(RESOURCE, it.path));

it.each([
  ['map.[a.b]', ['two']],
  ['map.a\\.b', ['two']],
  ['.map..plain.', ['one']],
  [' map .plain ', ['one']],
  ['map.-', ['three']],
  ['list.[name=a.b].port', [80]],
  ['list.[name=a=b].port', [443]],
  ['list.-.port', [443]],
  ['words.-', ['y.z']],
  ['words.[=y.z]', ['y.z']],
  ['none.-', []],
  ['map.[a.b', []],
])('reads "%s"', (path, values) => expect(read(path)).toEqual(values));

it('reads back any steps, whether their dots are escaped or in brackets', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab0./-*é'), minLength: 1 });
  const step = fc.oneof(
    word.map((key) => [key.replaceAll('.', '\\.'), key]),
    word.map((key) => [`[${key}]`, key]),
    fc.tuple(word, word).map(([key, value]) => [`[${key}=${value}]`, { key, value }]),
  );
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      expect(parseDottedPath(steps.map(([written]) => written).join('.'))).toEqual(steps.map(([, read]) => read));
    }),
    { numRuns: 500 },
  );
});

it('takes a path of any length, and creates nothing deeper than YAML may nest', () => {
  expect(parseDottedPath('[.'.repeat(200_000))).toHaveLength(200_000);
  expect(parseDottedPath('a'.repeat(20_000_000))).toHaveLength(1);
  expect(locate({}, parseDottedPath('a.'.repeat(20_000)), { create: true, wildcards: true })).toEqual([]);
});
