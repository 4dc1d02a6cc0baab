import { join } from 'node:path';
import { textsOf } from '@veranda/krm';
import { formatSteps } from '@veranda/merge';
import { readFolder } from '@veranda/store/folder';
import { Checkout } from '@veranda/testing';
import { expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { checksOf } from '../../checks/run-checks';
import { openConflicts } from '../../merging/open-merge';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
import { propose } from '../review/lifecycle';
import { resolveConflicts } from './resolve';

const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
pipeline:
  mutators:
    - image: apply-setters:v0.2.0
      configMap:
        region: north
`;
const LIST = `apiVersion: v1
kind: List
items:
  - apiVersion: example.com/v1
    kind: App
    metadata:
      name: web
    spec:
      image: a.io/web:1
      zone: north
      args:
        - --region=north # kpt-set: --region=\${region}
        - --workers=4
        - --log=info
`;

async function conflictsOf(draft: Revision) {
  return (await readContent(draft)).merges.flatMap(openConflicts);
}

async function upgraded(veranda: Harness, theirs: string[][], ours: string[][]) {
  const edit = async (draft: Revision, edits: string[][]) => {
    for (const [file, old, replacement] of edits) draft = await veranda.replace(draft, file, old, replacement);
    return veranda.publish(draft);
  };
  await Promise.all([veranda.register('blueprints'), veranda.register('sites')]);
  const v1 = await veranda.publish(await veranda.create('blueprints/web/one'), { Kptfile: KPTFILE, 'all.yaml': LIST });
  const site = await edit(await veranda.create('sites/edge/one', { type: 'clone', from: v1.id }), ours);
  const v2 = await edit(await veranda.create('blueprints/web/two', { type: 'copy', from: v1.id }), theirs);
  return veranda.create('sites/edge/two', { type: 'upgrade', from: site.id, to: v2.id });
}

it("upgrades a site's mirror, flags and setter values without a question, and tells the approver", async () => {
  const veranda = await startHarness();
  const draft = await upgraded(
    veranda,
    [
      ['all.yaml', 'web:1', 'web:2'],
      ['all.yaml', '- --region', '- --tls\n        - --region'],
      ['all.yaml', 'workers=4', 'workers=8'],
    ],
    [
      ['Kptfile', 'north', 'south'],
      ['all.yaml', 'a.io', 'mirror.test'],
      ['all.yaml', 'log=info', 'log=debug'],
    ],
  );
  expect(await conflictsOf(draft)).toEqual([]);
  expect((await veranda.texts(draft))['all.yaml']).toMatch(
    /mirror\.test\/web:2.*--tls\s+- --region=south #.*--workers=8\s+- --log=debug/s,
  );
  const proposal = await propose(veranda.deps, intentOf(draft));
  expect((await checksOf(veranda.deps, proposal, APPROVER)).at(-1)).toMatchObject({
    name: 'merge',
    passed: true,
    summary: 'Merged, with 1 notice',
    details: [expect.stringMatching(/^all\.yaml, App\/web, spec\.image: .* mirror\.test\/web:2/)],
  });
});

it("asks before a new setter overwrites a hand edit in a List's item", async () => {
  const veranda = await startHarness();
  const draft = await upgraded(
    veranda,
    [['all.yaml', 'zone: north', 'zone: north # kpt-set: ${region}']],
    [['all.yaml', 'zone: north', 'zone: east']],
  );
  const [conflict] = await conflictsOf(draft);
  expect(conflict).toMatchObject({ resource: 'App/web', path: ['spec', 'zone'], overwrite: { setters: ['region'] } });
  const kept = await resolveConflicts(veranda.deps, intentOf(draft), [
    { id: conflict.id, take: 'local', remedy: 'unmark' },
  ]);
  expect((await veranda.texts(kept))['all.yaml']).toMatch(/zone: east\n.*--region=north/s);
});

it('finishes a merge that format version 1 left open, with the questions and choices that it had', async () => {
  const veranda = await startHarness();
  const url = await veranda.register('sites');
  const { id } = await veranda.create('sites/edge/one');
  const stored = textsOf(readFolder(join(import.meta.dirname, 'fixtures', 'open-merge-format-1')));
  const checkout = new Checkout(url).switchTo('drafts/edge/one');
  checkout.commit(Object.fromEntries(Object.entries(stored).map(([path, text]) => [`edge/${path}`, text])));
  checkout.push();
  await veranda.refresh();

  const draft = await veranda.revision(id);
  const conflicts = await conflictsOf(draft);
  expect(conflicts.map(({ path }) => formatSteps(path))).toEqual(['spec.args']);
  const settled = await resolveConflicts(veranda.deps, intentOf(draft), [{ id: conflicts[0].id, take: 'upstream' }]);
  expect(await conflictsOf(settled)).toEqual([]);
  expect((await veranda.texts(settled))['pod.yaml']).toBe(stored['pod.yaml'].replace('--a=1, --b=2', '--a=2, --b=1'));
});
