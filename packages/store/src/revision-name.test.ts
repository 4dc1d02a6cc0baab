import fc from 'fast-check';
import { expect, it } from 'vitest';
import { revisionName } from './revision-name';

it.each([
  ['apps/web', 'ws-1', 'prod.apps.web.ws-1'],
  ['apps.web', 'v1.2', 'prod.apps_2eweb.v1_2e2'],
  ['.', 'release/2', 'prod.release_2f2'],
  ['é', 'v1~2', 'prod._c3_a9.v1_7e2'],
])('names %s in %s', (name, workspace, expected) => {
  expect(revisionName('prod', { package: name, workspace })).toBe(expected);
});

it('gives different keys different names, which need no escaping in a URL', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '.', '/', '_', '_2e', 'é', '%'), minLength: 1, maxLength: 3 });
  const triples = fc.uniqueArray(fc.tuple(text, text, text), { selector: JSON.stringify, minLength: 100 });
  fc.assert(
    fc.property(triples, (keys) => {
      const names = keys.map(([repository, name, workspace]) => revisionName(repository, { package: name, workspace }));
      expect(new Set(names).size).toBe(keys.length);
      expect(names.map(encodeURIComponent)).toEqual(names);
    }),
  );
});
