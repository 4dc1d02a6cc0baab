import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { denseDocument } from '../support/large-texts';
import { Server } from '../support/server';

const kptfile = (name: string) => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`;
const settings = (data: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n${data}`;

let server: Server;
beforeAll(async () => {
  server = await Server.start({ config: { functions: { memoryLimitMegabytes: 80, renderTimeLimitSeconds: 100 } } });
});
afterAll(() => server.stop());

const padding = `# ${'ü'.repeat(2 ** 18)}\n`;

describe.each([
  ['has too many values', 'count', { 'big.yaml': `[${'1,'.repeat(1_000_000)}]` }, /big\.yaml.*1,000,000/, {}],
  ['exhausts a worker', 'memory', { 'big.yaml': denseDocument(5).text(1) }, /big\.yaml.*80 MB|80 MB.*big\.yaml/, {}],
  [
    'has a long Kptfile',
    'kptfile',
    { Kptfile: kptfile('big') + padding },
    /Kptfile is over 512 KiB/,
    { Kptfile: kptfile('big') },
  ],
  [
    'has a long kustomization',
    'overlay',
    { 'kustomization.yaml': `resources: []\n${padding}` },
    /kustomization.yaml is over 512 KiB/,
    { 'kustomization.yaml': 'resources: [big.yaml]\n' },
  ],
])('a package from git that %s', (_what, repository, pushed, reason, fix) => {
  it('is marked, holds up no other, and can be fixed', async () => {
    const { api } = server;
    const url = bareRepository();
    pushFolder(url, 'big', filesFromTexts({ Kptfile: kptfile('big'), ...pushed }));
    pushFolder(url, 'small', filesFromTexts({ Kptfile: kptfile('small'), 'settings.yaml': settings('  a: b\n') }));
    await api.register(repository, { url, deployment: true });

    const draft = await api.create(`${repository}/big/fix`, { type: 'copy', from: `${repository}.big.main` });
    expect(Object.keys(await api.files(draft))).toEqual(expect.arrayContaining(Object.keys(pushed)));
    const { items } = await api.call('GET /revisions/:id/checks', { params: { id: draft.id } });
    expect(items.find(({ passed }) => !passed)?.details.join()).toMatch(reason);
    await expect(api.step('propose', draft)).rejects.toMatchObject({ document: { code: 'blocked' } });
    const search = () => api.call('GET /search', { query: { q: 'settings', repository } });
    await expect
      .poll(async () => (await search()).unread, { timeout: 60_000 })
      .toContainEqual(expect.stringMatching(reason));
    expect((await search()).items.map(({ revision }) => revision.package)).toEqual(['small']);
    const inbox = async () => (await api.call('GET /inbox')).items.find(({ revision }) => revision.id === draft.id);
    await expect.poll(inbox, { timeout: 60_000 }).toMatchObject({ summary: expect.stringMatching(reason) });

    await api.publish(draft, { 'big.yaml': settings('  small: now\n'), ...fix });
    expect(git(url, 'show', 'main:big/big.yaml')).toContain('small: now');
  });
});

it('keeps a conflict in a long file, and resolves it', async () => {
  const { api } = server;
  const long = (mode: string) => ({ 'settings.yaml': settings(`  mode: ${mode}\n# ${'ü'.repeat(2 ** 20)}\n`) });
  const url = await api.register('long');
  const first = await api.publish(await api.create('long/base/first'), long('old'));
  const site = await api.publish(await api.create('long/site/first', { type: 'clone', from: first.id }), long('ours'));
  const next = await api.publish(await api.create('long/base/next', { type: 'copy', from: first.id }), long('theirs'));
  const draft = await api.create('long/site/next', { type: 'upgrade', from: site.id, to: next.id });
  expect(Number(git(url, 'cat-file', '-s', 'drafts/site/next:site/.veranda-merge'))).toBeLessThan(2 ** 20);
  const { items } = await api.conflicts(draft);
  expect(items).toMatchObject([{ field: 'data.mode', base: 'old', local: 'ours', upstream: 'theirs' }]);
  const files = await api.files(await api.resolve(draft, { id: items[0]!.id, take: 'upstream' }));
  expect(files['settings.yaml'] === long('theirs')['settings.yaml']).toBe(true);
});
