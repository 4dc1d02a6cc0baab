import { expect, it } from 'vitest';
import { sampleRevision } from '../../api/samples.test.support';
import { consequenceOf } from './steps';

const v1 = sampleRevision({ revision: 1, latest: false });
const v3 = sampleRevision({ revision: 3 });
const unnumbered = [sampleRevision({ revision: 0 }), sampleRevision({ revision: -1, onBranch: true })];

it.each([
  ['an old revision', v1, [v3, v1], 'The branch does not change.'],
  ['the latest', v3, [...unnumbered, v3, v1], 'puts back what the branch held before v3 was approved'],
  ['the only one', v3, [...unnumbered, v3], 'takes it off the branch'],
])('says what deleting %s does to the branch', (_name, revision, siblings, words) => {
  expect(consequenceOf('approve-deletion', revision, siblings)).toContain(words);
});
