import { textsOf, type UpdateStrategy, withIdentityMarks } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { formatSteps, type MergeOptions, mergeWithStrategy } from '.';
import { config, filesOf, kptfile, type Source } from './fixtures/merging';

const root = (name: string, site: string, origin = '') => kptfile(name, `${origin}info:\n  site: ${site}\n`);
const ORIGIN = 'upstream:\n  type: git\n';
const base = { Kptfile: root('app', 'old'), 'a.yaml': config('a', 'x: old', 'z: old', 'w: old'), 'old.txt': 'old' };
const upstream = { Kptfile: root('app', 'new'), 'a.yaml': config('a', 'x: new', 'z: old', 'w: new') };
const local = {
  Kptfile: `${root('site', 'old', ORIGIN)}  license: MIT\n`,
  'a.yaml': config('a', 'x: mine', 'z: old # why', 'w: new'),
  'old.txt': 'mine',
  'mine.txt': 'mine',
};

function update(strategy: UpdateStrategy, mine: Source = local, options?: MergeOptions) {
  const result = mergeWithStrategy(
    strategy,
    { base: filesOf(base), upstream: filesOf(upstream), local: filesOf(mine) },
    options,
  );
  const lost = result.discarded.map(({ file, path, aspect = '' }) => `${file} ${formatSteps(path)} ${aspect}`.trim());
  return { ...result, texts: textsOf(result.files), lost };
}

describe('strategies', () => {
  it('resource-merge discards only what is decided against local', () => {
    expect(update('resource-merge').lost).toEqual([]);
    expect(update('resource-merge', local, { prefer: 'upstream' }).lost).toEqual(['a.yaml data.x', 'old.txt']);
  });

  it('force-delete-replace gives upstream under the local name and origin', () => {
    const { texts, lost, discarded } = update('force-delete-replace');
    expect(texts).toEqual({ ...upstream, Kptfile: root('site', 'new', ORIGIN) });
    expect(lost).toEqual(['Kptfile info.license', 'a.yaml data.x', 'a.yaml data.z comment', 'mine.txt', 'old.txt']);
    expect(discarded[1]).toMatchObject({ before: 'old', after: 'mine', place: { line: 6 } });
  });

  it('copy-merge keeps files that only local has, and merges the Kptfile', () => {
    const { texts, lost } = update('copy-merge');
    expect(texts).toEqual({
      ...upstream,
      Kptfile: `${root('site', 'new', ORIGIN)}  license: MIT\n`,
      'mine.txt': 'mine',
    });
    expect(lost).toEqual(['a.yaml data.x', 'a.yaml data.z comment', 'old.txt']);
  });

  it('fast-forward passes over bookkeeping, and refuses over a comment', () => {
    const fetched = withIdentityMarks(filesOf({ ...base, Kptfile: root('site', 'old', ORIGIN) }));
    expect(update('fast-forward', fetched).texts).toEqual({ ...upstream, Kptfile: root('site', 'new', ORIGIN) });
    const commented = { ...base, 'a.yaml': `# mine\n${base['a.yaml']}` };
    expect(update('fast-forward', commented)).toMatchObject({
      texts: commented,
      lost: ['a.yaml  comment'],
      refusal: expect.stringContaining('has a local edit'),
    });
  });
});
