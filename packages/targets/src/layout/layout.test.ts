import { computeHere, type ValueMap } from '@veranda/krm';
import { snapshotOf } from '@veranda/store';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { configMap, filesOf } from '../declared/repository.test.support';
import { RepositoryLayout } from './layout';

const FOLDERS = ['a', 'b', 'c'];
const paths = fc.subarray(['../a', '../b', '../c', 'data.yaml', 'missing.yaml', 'link.yaml']);
const folder = fc.record({
  kustomization: fc.record(
    { kind: fc.constant('Component'), resources: paths, transformers: paths },
    { requiredKeys: [] },
  ),
  data: fc.constantFrom<ValueMap>(
    configMap('one'),
    configMap('two'),
    { apiVersion: 'builtin', kind: 'PatchTransformer', path: '../a/data.yaml' },
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
  ),
});
type Folder = typeof folder extends fc.Arbitrary<infer Value> ? Value : never;

function snapshotWith(folders: Folder[]) {
  const written = folders.flatMap(({ kustomization, data }, at) => [
    [`${FOLDERS[at]}/kustomization.yaml`, JSON.stringify(kustomization)],
    [`${FOLDERS[at]}/data.yaml`, data],
  ]);
  const files = new Map(filesOf(Object.fromEntries(written)));
  return snapshotOf(files.set('b/link.yaml', { content: '../c/data.yaml', mode: 'symlink' }));
}

const outline = (layout: RepositoryLayout) => ({
  nodes: [...layout.kustomizations],
  files: layout.below('').map((path) => [layout.factsOf(path), layout.foldersReachedBy([path])]),
});

it('gives the same layout from that of a near state as from nothing', async () => {
  const law = fc.asyncProperty(fc.tuple(folder, folder, folder), fc.nat(2), folder, async (first, at, edited) => {
    const near = await RepositoryLayout.of(snapshotWith(first), computeHere);
    const [derived, fresh] = [near, undefined].map((from) =>
      RepositoryLayout.of(snapshotWith(first.with(at, edited)), computeHere, from),
    );
    expect(outline(await derived)).toEqual(outline(await fresh));
  });
  await fc.assert(law, { numRuns: 150 });
});
