import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { runSequences } from './testing/model/world';

const SITES_PER_REPOSITORY = 100;
const SEED = Number(process.env.SEED ?? 1);
const SEQUENCES = Number(process.env.SEQUENCES ?? 60);
const STEPS = [
  'save',
  'upgrade',
  'rollout',
  'roll back',
  'catch up',
  'hotfix',
  'force-push',
  'resolve field',
  'approve',
];

const runs = Array.from({ length: Math.ceil(SEQUENCES / SITES_PER_REPOSITORY) }, (_, at) => ({
  seed: SEED + at,
  sequences: Math.min(SITES_PER_REPOSITORY, SEQUENCES - at * SITES_PER_REPOSITORY),
}));

describe.skipIf(!hasProgram('kustomize'))('whatever people do, in Veranda and with git', () => {
  it.each(runs)(
    'the branch deploys every value that nobody changed or chose against: $sequences sequences from seed $seed',
    async ({ seed, sequences }) => {
      const { faults, counts } = await runSequences(String(seed), [...Array(sequences).keys()]);
      expect(faults).toEqual([]);
      expect(Object.keys(counts)).toEqual(expect.arrayContaining(STEPS));
    },
    600_000,
  );
});
