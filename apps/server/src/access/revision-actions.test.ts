import { expect, it } from 'vitest';
import { actionsOn, availableUpgrade } from './revision-actions';

const upstream = { newerRef: 'web/v2' };
const published = { lifecycle: 'Published', revision: 2, latest: true, latestRelease: true, upstream: null };

it.each([
  ['a draft', { lifecycle: 'Draft', upstream }, 'propose'],
  ['a draft with conflicts', { lifecycle: 'Draft', hasConflicts: true }, 'resolve'],
  ['a proposal', { lifecycle: 'Proposed' }, 'approve'],
  ['a published revision', {}, 'copy'],
  ['one whose upstream moved on', { upstream }, 'upgrade'],
  ['one that is superseded', { upstream, latest: false }, 'copy'],
  ['the newest tag of a branch that differs', { upstream, latest: false, untagged: {} }, 'upgrade'],
  ['one to be deleted', { lifecycle: 'DeletionProposed' }, 'approve-deletion'],
])('puts the next step first for %s', (_name, fields, next) => {
  expect(actionsOn({ ...published, ...fields })[0]).toBe(next);
});

it.each([
  ['what is deployed', {}, 'web/v2'],
  ['a proposal', { lifecycle: 'Proposed', latest: false }, 'web/v2'],
  ['a past revision', { latest: false }, null],
])('says which upgrade is available for %s', (_name, fields, ref) => {
  expect(availableUpgrade({ ...published, upstream, ...fields })).toBe(ref);
});
