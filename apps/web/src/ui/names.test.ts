import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleRevision } from '../api/samples.test.support';
import { revisionTitle, suggestWorkspace } from './names';

it.each([
  [{ revision: 3 }, 'web v3'],
  [{ revision: 0, workspace: 'fix' }, 'web fix'],
  [{ revision: -1, workspace: 'main' }, 'web main'],
  [{ package: '.' }, 'sites v2'],
])('calls %j "%s"', (fields, title) => {
  expect(revisionTitle(sampleRevision(fields))).toBe(title);
});

it('numbers a workspace whose name is taken', () => {
  expect(suggestWorkspace('Upgrade to v3', ['upgrade-to-v3', 'upgrade-to-v3-2'])).toBe('upgrade-to-v3-3');
});

it('always suggests a free DNS label', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }), (purpose) => {
      const first = suggestWorkspace(purpose);
      const second = suggestWorkspace(purpose, [first]);
      expect(second).not.toBe(first);
      for (const name of [first, second]) expect(name).toMatch(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);
    }),
  );
});
