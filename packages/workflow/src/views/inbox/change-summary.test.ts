import { filesFromTexts } from '@veranda/krm';
import { formatSteps } from '@veranda/merge';
import { bareRepository, hasProgram, pushFolder } from '@veranda/testing';
import { expect, it } from 'vitest';
import { startHarness } from '../../testing/harness';
import { type ChangeSummary, summariseChange } from './change-summary';

const head = (kind: string, name: string, apiVersion = 'v1') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
const map = (name: string, value: string) => `${head('ConfigMap', name)}data:\n  size: ${value}\n`;
const secret = (value: string) => `${head('Secret', 'db')}stringData:\n  password: ${value}\n`;
const pod = (tag: string, args = '--quiet') =>
  `${head('Pod', 'web')}spec:\n  containers:\n    - name: app\n      args: [${args}]\n      image: web:${tag}\n`;

const lines = ({ changes }: ChangeSummary) =>
  changes.map(({ resource, path, change, before, after }) =>
    [resource, formatSteps(path), change, before, after].filter(Boolean).join(' '),
  );

async function summaryOf(before: Record<string, string>, after: Record<string, string | null>) {
  const veranda = await startHarness();
  await veranda.register('sites');
  const { id: from } = await veranda.publish(await veranda.create('sites/web/first'), before);
  const draft = await veranda.save(await veranda.create('sites/web/next', { type: 'copy', from }), after);
  return summariseChange(veranda.deps, draft);
}

it('puts a removal and an image first, and counts what resources share once', async () => {
  const summary = await summaryOf(
    { 'a.yaml': map('a', 'small'), 'b.yaml': map('b', 'small'), 'pod.yaml': pod('1'), 'z.yaml': map('z', 'old') },
    { 'a.yaml': map('a', 'large'), 'b.yaml': map('b', 'large'), 'pod.yaml': pod('2'), 'z.yaml': null, 'n.md': 'Hi\n' },
  );
  expect(lines(summary)).toEqual([
    'ConfigMap/z removed',
    'Pod/web spec.containers[name=app].image changed web:1 web:2',
    'ConfigMap/a data.size changed small large',
  ]);
  expect(summary).toMatchObject({ total: 4, resources: 4, files: 5, targets: null });
});

it('holds no secret, nor a copy of one, whoever asks', async () => {
  const [old, next] = ['old-planted-value', 'new-planted-value'];
  const files = (value: string) => ({ 's.yaml': secret(value), 'a.yaml': map('a', value), 'p.yaml': pod('1', value) });
  const summary = await summaryOf(files(old), files(next));
  expect(lines(summary)).toContain('ConfigMap/a data.size changed');
  expect(JSON.stringify(summary)).not.toContain('planted');
});

it('tells an edit of comments from none', async () => {
  const summary = await summaryOf({ 'a.yaml': map('a', 'small') }, { 'a.yaml': map('a', 'small # for now') });
  expect(summary).toMatchObject({ changes: [], total: 0, files: 1 });
});

it.skipIf(!hasProgram('kustomize'))('says what the overlays of a base deploy, and how many they are', async () => {
  const [veranda, url] = [await startHarness(), bareRepository()];
  const overlay = 'resources: [../base]\n';
  const files = {
    'base/kustomization.yaml': 'resources: [pod.yaml]\n',
    'base/pod.yaml': pod('1'),
    'east/kustomization.yaml': overlay,
    'west/kustomization.yaml': overlay,
    'pinned/kustomization.yaml': `${overlay}images: [{name: web, newTag: '0'}]\n`,
  };
  pushFolder(url, '', filesFromTexts(files));
  await veranda.register('r', { url });
  const draft = await veranda.save(await veranda.create('r/./next', { type: 'copy', from: 'r.main' }), {
    'base/kustomization.yaml': `resources: [pod.yaml]\nimages: [{name: web, newTag: '2'}]\n`,
  });
  const summary = await summariseChange(veranda.deps, draft);
  expect(lines(summary)).toEqual(['Pod/web spec.containers[name=app].image changed web:1 web:2']);
  expect(summary).toMatchObject({ total: 1, resources: 1, files: 1, targets: 2 });
});
