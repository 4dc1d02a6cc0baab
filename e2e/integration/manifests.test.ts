import type { Revision } from '@veranda/api';
import { filesFromTexts, stringifyYaml } from '@veranda/krm';
import { bareRepository, hasProgram, pushFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Client } from '../support/client';
import { IMAGE_PATCH, shopTree } from '../support/overlays';
import { WEB } from '../support/samples';
import { Server } from '../support/server';

describe.skipIf(!hasProgram('kustomize'))('kustomize packages', () => {
  let server: Server;
  let api: Client;
  const upstream = bareRepository();
  const first = pushFolder(upstream, 'shop', shopTree('shop', 'app'), 'v1');
  const second = pushFolder(upstream, 'shop', shopTree('shop', 'proxy', 'app'), 'v2');

  beforeAll(async () => {
    server = await Server.start();
    api = server.api;
    await api.register('sites');
  });
  afterAll(() => server.stop());

  const manifests = ({ id }: Revision, overlay?: string) =>
    api.call('GET /revisions/:id/manifests', { params: { id }, query: { overlay } });
  const patches = async ({ id }: Revision) => (await api.call('GET /revisions/:id/patches', { params: { id } })).items;
  const download = ({ id }: Revision, query = '') =>
    fetch(`${server.url}/api/v1/revisions/${id}/manifests.yaml${query}`);
  const blocked = (reason: string) => ({ document: { code: 'blocked', detail: expect.stringContaining(reason) } });

  it('imports an overlay on its remote base, and an upgrade moves the pin and shows what that broke', async () => {
    const address = `${upstream}//shop/prod?ref=v1`;
    expect(await api.call('POST /addresses/preview', { body: { address } })).toMatchObject({
      hasKptfile: false,
      outside: ['shop/base'],
      enclosing: { directory: 'shop' },
    });
    const draft = await api.create('sites/pinned/one', { type: 'import', address });
    const on = (commit: string) =>
      `# Production.\nresources:\n  - file://${upstream}//shop/base?ref=${commit}\nnamespace: prod\n`;
    expect((await api.files(draft))['kustomization.yaml']).toBe(on(first));
    const v1 = await api.publish(draft, {
      'kustomization.yaml': on(first) + IMAGE_PATCH.entry,
      'image.yaml': IMAGE_PATCH.text,
    });

    const upgraded = await api.create('sites/pinned/two', { type: 'upgrade', from: v1.id, ref: 'v2' });
    expect((await api.files(upgraded))['kustomization.yaml']).toBe(on(second) + IMAGE_PATCH.entry);
    await expect(api.step('propose', upgraded)).rejects.toMatchObject(
      blocked('image.yaml:2: It changed `app` and now hits `proxy`'),
    );
    const [patch] = await patches(upgraded);
    const params = { id: upgraded.id, patch: patch?.id ?? '' };
    const { repairs } = await api.call('GET /revisions/:id/patches/:patch', { params });
    expect(repairs).toMatchObject([
      { kind: 'follow-item', mended: true },
      { kind: 'drop', mended: true },
    ]);
    const files = { 'image.yaml': IMAGE_PATCH.text.replace('/0/', '/7/') };
    expect(await api.call('POST /revisions/:id/patches/:patch/check', { params, body: { files } })).toMatchObject({
      mended: false,
    });

    const v2 = await api.publish(upgraded, repairs[0]?.files);
    const { items } = await api.call('GET /revisions/:id/manifests/diff', { params: { id: v2.id } });
    expect(items).toMatchObject([
      { overlay: '.', changes: [{ resource: 'Deployment/shop', change: 'added', after: { name: 'proxy' } }] },
    ]);
    expect((await manifests(v2)).remotes).toMatchObject([{ commit: second }]);
  });

  it("catches what a change of a base's ref moves within one draft, and lets it be kept", async () => {
    const draft = await api.save(await api.create('sites/moved/one'), {
      'kustomization.yaml': `resources:\n  - ${upstream}//shop/base?ref=v1\n${IMAGE_PATCH.entry}`,
      'image.yaml': IMAGE_PATCH.text,
    });
    expect(await patches(draft)).toMatchObject([{ status: 'applies', matched: 1 }]);
    const moved = await api.save(await api.replace(draft, 'kustomization.yaml', 'v1', 'v2'), { 'NOTES.md': 'Later.' });
    const [patch] = await patches(moved);
    expect(patch).toMatchObject({ status: 'moved', open: true });
    const body = { function: patch?.waiverName ?? '', scope: 'revision', reason: 'The proxy is ours.' } as const;
    await api.call('POST /revisions/:id/waivers', { params: { id: moved.id }, body });
    const { items } = await api.call('GET /revisions/:id/checks', {
      params: { id: (await api.step('propose', moved)).id },
    });
    expect(items.find(({ name }) => name === 'patches')?.details).toEqual([
      expect.stringContaining('The proxy is ours.'),
    ]);
  });

  it('imports the enclosing folder, serves each overlay by URL, and guesses none', async () => {
    const preview = await api.call('POST /addresses/preview', { body: { address: `${upstream}/shop/prod@v1` } });
    const draft = await api.create('sites/whole/one', { type: 'import', address: preview.enclosing?.address ?? '' });
    const built = await manifests(draft);
    expect(built).toMatchObject({
      overlay: 'prod',
      remotes: [],
      resources: [{ kind: 'Secret' }, { namespace: 'prod' }],
    });
    expect(built.text).not.toContain('kpt');
    expect([built.text.includes('opensesame'), built.masked?.includes('opensesame')]).toEqual([true, false]);
    expect(await (await download(draft)).text()).toBe(built.text);

    const two = await api.save(draft, { 'dev/kustomization.yaml': 'resources: [../base, gone.yaml]\n' });
    expect(await (await download(two)).json()).toMatchObject({ code: 'several-overlays' });
    expect(await (await download(two, '?overlay=prod')).text()).toBe(built.text);
    expect((await download(two, '?overlay=dev')).status).toBe(404);
    expect((await manifests(two, 'dev')).failure?.message).toMatch(/^dev\/kustomization.yaml:1: gone.yaml/);
    await expect(api.step('propose', two)).rejects.toMatchObject(blocked('The build fails'));
  });

  it("leaves a generator's input as it is, so that the import builds what its upstream builds", async () => {
    const source = bareRepository();
    const generator = stringifyYaml({ configMapGenerator: [{ name: 'samples', files: ['sample=service.yaml'] }] });
    pushFolder(source, 'app', filesFromTexts({ 'kustomization.yaml': generator, 'service.yaml': WEB['service.yaml'] }));
    const draft = await api.create('sites/generated/one', { type: 'import', address: `${source}/app` });
    expect((await api.files(draft))['service.yaml']).toBe(WEB['service.yaml']);
  });

  it('holds a build that cannot run here until it is waived', async () => {
    const draft = await api.save(await api.create('sites/chart/one'), {
      'kustomization.yaml': 'generators: [plugin.yaml]\n',
      'plugin.yaml': 'apiVersion: example.com/v1\nkind: Greeter\nmetadata: {name: web}\n',
    });
    await expect(api.step('propose', draft)).rejects.toMatchObject(blocked('The build is incomplete'));
    const body = {
      function: (await manifests(draft)).failure?.waiverName ?? '',
      scope: 'revision',
      reason: 'Argo CD has the plugin.',
    } as const;
    await api.call('POST /revisions/:id/waivers', { params: { id: draft.id }, body });
    expect(await api.step('propose', draft)).toMatchObject({ lifecycle: 'Proposed' });
  });

  it("keeps a team's packages off the server's disk: as an import, a base or an upstream", async () => {
    const own = await Server.start();
    await own.api.register('sites');
    const draft = await own.api.create('sites/shop/one', { type: 'import', address: `${upstream}/shop/prod@v1` });
    await own.stop();
    const team = await Server.start({ dataDir: own.dataDir, config: { team: true } });
    onTestFinished(() => team.stop());
    const refused = { code: 'local-path-not-allowed' };
    const params = { id: draft.id };
    await expect(team.api.create('sites/more/one', { type: 'import', address: upstream })).rejects.toMatchObject({
      document: refused,
    });
    await expect(
      team.api.call('GET /revisions/:id/diff', { params, query: { against: 'upstream' } }),
    ).rejects.toMatchObject({ document: refused });
    expect((await team.api.call('GET /revisions/:id/manifests', { params })).failure).toMatchObject(refused);
  });
});
