import { expect, it } from 'vitest';
import { isSecret, showValue } from './values';

it.each([
  ['Secret/db', [], true],
  ['Secret/db', ['data', 'password'], true],
  ['Secret/db', ['stringData'], true],
  ['Secret/db', ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'], true],
  ['Secret/db', ['metadata', 'namespace'], false],
  ['ConfigMap/db', ['data', 'password'], false],
  [null, [], false],
])('masks %s at %j: %s', (resource, path, masked) => {
  expect(isSecret({ resource, path })).toBe(masked);
});

it('tells a string from what it looks like', () => {
  const values = [80, '80', true, 'true', null, 'null', '', ' a', [], '[]', '1Gi'];
  expect(values.map(showValue)).toEqual([
    '80',
    '"80"',
    'true',
    '"true"',
    'null',
    '"null"',
    '""',
    '" a"',
    '[]',
    '"[]"',
    '1Gi',
  ]);
});

it('lays out nested values like YAML', () => {
  const value = { ports: [{ name: 'http', port: 80 }], script: 'a\nb\n', labels: {} };
  expect(showValue(value)).toBe('ports:\n  - name: http\n    port: 80\nscript:\n  a\n  b\nlabels: {}');
});
