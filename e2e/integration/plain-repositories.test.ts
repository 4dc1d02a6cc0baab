import type { Revision } from '@veranda/api';
import { Checkout, git, hasProgram, pushEdit } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { draftIn, remoteWith, SHOP } from '../support/gitops';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';

const BASE = 'apps/catalog/base/deployment.yaml';
const ORDERS = 'apps/orders/base/deployment.yaml';
const [DEV, STAGING, PRODUCTION] = ['dev', 'staging', 'production'].map((name) => `apps/catalog/overlays/${name}`) as [
  string,
  string,
  string,
];

let server: Server;
let api: Client;
let viewer: Client;

describe.skipIf(!hasProgram('kustomize', 'helm'))('a repository with no Kptfile', () => {
  beforeAll(async () => {
    server = await startTeam({ admin: [{ role: 'admin' }], viewer: [{ role: 'viewer' }] });
    [api, viewer] = [clientFor(server, 'admin'), clientFor(server, 'viewer')];
  });
  afterAll(() => server.stop());

  const open = (name: string, more = {}) => api.register(name, { url: remoteWith({ ...SHOP, ...more }) });
  const refresh = (name: string) => api.call('POST /repositories/:name/refresh', { params: { name } });
  const impact = (params: Revision) => api.call('GET /revisions/:id/impact', { params });
  const failed = async (params: Revision) =>
    (await api.call('GET /revisions/:id/checks', { params })).items
      .filter(({ passed }) => !passed)
      .map(({ name }) => name);
  const output = (params: Pick<Revision, 'id'>, overlay: string, as = api) =>
    as.call('GET /revisions/:id/manifests', { params, query: { overlay } });
  const lineOf = async (draft: Revision, target: string, words: string) =>
    (await output(draft, target)).text.split('\n').findIndex((line) => line.includes(words)) + 1;
  const catchUp = (params: Revision) =>
    api.call('POST /revisions/:id/catch-up', { params, body: { version: params.version } });
  const patchesOf = async (params: Revision) =>
    (await api.call('GET /revisions/:id/patches', { params })).items.filter(({ open }) => open);
  const repair = async (draft: Revision, patch: string) => {
    const { repairs } = await api.call('GET /revisions/:id/patches/:patch', { params: { id: draft.id, patch } });
    return api.save(draft, repairs[0]!.files);
  };

  it('lists, searches and compares its targets by their output', async () => {
    await open('listed');
    const list = () =>
      api.call('GET /repositories/:name/targets', { params: { name: 'listed' }, query: { build: 'true' } });
    await expect.poll(async () => (await list()).pending, { timeout: 20_000 }).toBe(0);
    const { items } = await list();
    expect(items).toHaveLength(11);
    expect(items.find(({ name }) => name === 'apps/orders/overlays/dev')).toMatchObject({
      application: 'orders',
      environment: 'dev',
      images: ['registry.example.com/shop/orders:3.2.0-rc.1'],
      deployments: [{ tool: 'flux' }],
    });
    const found = await api.call('GET /search', { query: { q: 'orders:3.2.0', repository: 'listed' } });
    expect(found.items.map(({ target }) => target)).toEqual(['apps/orders/overlays/dev']);
    const query = { from: DEV, to: PRODUCTION };
    const { changes } = await api.call('GET /revisions/:id/targets/diff', { params: { id: 'listed.main' }, query });
    expect(changes.map(({ after }) => after)).toEqual(expect.arrayContaining([6, '2Gi']));
  });

  it('publishes one commit that holds the change alone, and undoes it', async () => {
    const remote = await open('published', { '.github/ci.sh': 'make\n' });
    const [refs, before] = [git(remote, 'for-each-ref', '--format=%(refname)'), git(remote, 'rev-parse', 'main')];
    let draft = await api.replace(await draftIn(api, 'published', 'bump'), BASE, '1.8.2', '1.9.0');
    draft = await api.replace(draft, BASE, '1.9.0', '1.9.1');
    expect((await impact(draft)).groups).toMatchObject([
      { targets: [DEV, PRODUCTION, STAGING], images: [{ after: 'registry.example.com/shop/catalog:1.9.1' }] },
    ]);
    const published = await api.publish(draft);
    expect(git(remote, 'diff', '--numstat', before, 'main')).toBe(`1\t1\t${BASE}`);
    expect(git(remote, 'rev-parse', 'main^')).toBe(before);
    expect(git(remote, 'for-each-ref', '--format=%(refname)')).toBe(refs);
    expect((await impact(published)).targets).toHaveLength(3);

    pushEdit(remote, ORDERS, '3.1.0', '3.1.1');
    await refresh('published');
    await api.step('approve', await api.call('POST /revisions/:id/undo', { params: published, body: {} }));
    expect(git(remote, 'diff', '--name-only', before, 'main')).toBe(ORDERS);
    const { items } = await api.call('GET /publications', { query: { repository: 'published', package: '.' } });
    await api.step(
      'approve',
      await api.call('POST /revisions/:id/roll-back', { params: items.at(-1)!.revision, body: {} }),
    );
    expect(git(remote, 'diff', '--name-only', before, 'main')).toBe('');
  });

  it('is held back by a push to what it builds on, and by no other', async () => {
    const remote = await open('stale');
    const overlay = `${STAGING}/kustomization.yaml`;
    const first = await api.step(
      'propose',
      await api.replace(await draftIn(api, 'stale', 'first'), overlay, 'count: 2', 'count: 3'),
    );
    pushEdit(remote, ORDERS, '3.1.0', '3.1.1');
    await api.step('approve', first);
    expect(git(remote, 'show', `main:${ORDERS}`)).toContain('3.1.1');

    const second = await api.step(
      'propose',
      await api.replace(await draftIn(api, 'stale', 'second'), overlay, 'count: 3', 'count: 4'),
    );
    pushEdit(remote, BASE, '1.8.2', '2.0.0');
    await expect(api.step('approve', second)).rejects.toMatchObject({ document: { status: 409 } });
    expect(await failed(second)).toEqual(['staleness']);
    await api.publish(await catchUp(second));
    expect((await output({ id: 'stale.main' }, STAGING)).text).toMatch(/replicas: 4[\s\S]*catalog:2.0.0/);
  });

  it('merges the edits of two people and of a push, and asks where they disagree', async () => {
    const remote = await open('merged');
    const draft = await draftIn(api, 'merged', 'both');
    await api.replace(draft, BASE, '1.8.2', '1.9.0');
    let saved = await api.save(draft, {
      [BASE]: SHOP[BASE]!.replace('256Mi', '512Mi'),
      [ORDERS]: null,
      'apps/orders/base/kustomization.yaml': 'resources: [service.yaml]\n',
    });
    expect((await api.files(saved))[BASE]).toMatch(/1.9.0[\s\S]*512Mi/);
    pushEdit(remote, ORDERS, '3.1.0', '3.1.1', 'main');
    pushEdit(remote, BASE, '1.8.2', '1.8.3');
    pushEdit(remote, BASE, 'replicas: 1', 'replicas: 2');
    await refresh('merged');
    saved = await catchUp(saved);
    const { items } = await api.conflicts(saved);
    expect(items.map(({ file }) => file).sort()).toEqual([BASE, ORDERS]);
    saved = await api.resolve(
      saved,
      ...items.map(({ id, file }) => ({ id, take: file === BASE ? ('local' as const) : ('upstream' as const) })),
    );
    await api.publish(saved);
    expect(git(remote, 'show', `main:${BASE}`)).toMatch(/replicas: 2[\s\S]*1.9.0[\s\S]*512Mi/);
    expect(git(remote, 'ls-tree', '-r', '--name-only', 'main').split('\n')).toEqual(Object.keys(SHOP).sort());
  });

  it('takes a push to the draft, and blocks only the faults that it brings', async () => {
    const remote = await open('faulty', { 'apps/old/kustomization.yaml': 'resources: [gone.yaml]\n' });
    const { id } = await api.replace(
      await draftIn(api, 'faulty', 'edit'),
      'apps/old/kustomization.yaml',
      'resources',
      'namespace: old\nresources',
    );
    expect(await failed(await api.revision(id))).toEqual([]);
    const colleague = new Checkout(remote).switchTo('veranda/edit');
    colleague.commit({ 'charts/mailer/templates/broken.yaml': 'kind: {{ .Values.no.such }}\n' });
    colleague.push();
    await refresh('faulty');
    const draft = await api.revision(id);
    expect((await impact(draft)).findings).toContainEqual(
      expect.objectContaining({ severity: 'error', file: 'charts/mailer/templates/broken.yaml', line: 1 }),
    );
    await expect(api.step('propose', draft)).rejects.toMatchObject({ document: { code: 'blocked' } });
  });

  it('shows a patch conflict once for the overlays that share it, and repairs them all', async () => {
    await open('patched', {
      [`${STAGING}/kustomization.yaml`]: SHOP[`${PRODUCTION}/kustomization.yaml`]!.replace(
        'shop-production',
        'shop-staging',
      ),
    });
    const draft = await api.replace(
      await draftIn(api, 'patched', 'proxy'),
      BASE,
      'containers:\n',
      'containers:\n        - {name: proxy, image: proxy, resources: {limits: {memory: 1Mi}}}\n',
    );
    const patches = await patchesOf(draft);
    expect(patches).toMatchObject([{ status: 'moved', also: [expect.stringContaining(STAGING)] }]);
    const repaired = await repair(draft, patches[0]!.id);
    expect(await failed(repaired)).toEqual([]);
    expect((await output(repaired, STAGING)).text).toMatch(/1Mi[\s\S]*2Gi/);
  });

  it('makes a conflict of a value that a chart no longer reads', async () => {
    await open('values');
    let draft = await api.replace(
      await draftIn(api, 'values', 'rename'),
      'charts/mailer/values.yaml',
      'replicas:',
      'replicaCount:',
    );
    draft = await api.replace(
      draft,
      'charts/mailer/templates/deployment.yaml',
      '.Values.replicas',
      '.Values.replicaCount',
    );
    const patches = await patchesOf(draft);
    expect(patches).toMatchObject([{ status: 'unread', place: { file: 'charts/mailer/values-production.yaml' } }]);
    draft = await repair(draft, patches[0]!.id);
    expect(await failed(draft)).toEqual([]);
    expect((await impact(draft)).targets).toEqual([]);
    const query = { path: 'charts/mailer/values-production.yaml' };
    expect((await api.call('GET /revisions/:id/values-schema', { params: draft, query })).schema).toMatchObject({
      properties: { replicaCount: { description: expect.stringContaining('How many pods') } },
    });
  });

  it.each([
    [STAGING, 'memory:', '1Gi', 'here', BASE, `${STAGING}/kustomization.yaml`, 1],
    [STAGING, 'image:', 'registry.example.com/shop/catalog:2', 'here', BASE, `${STAGING}/kustomization.yaml`, 1],
    [STAGING, 'replicas:', '5', 'here', `${STAGING}/kustomization.yaml`, `${STAGING}/kustomization.yaml`, 1],
    [STAGING, 'containerPort:', '9090', 'everywhere', BASE, BASE, 3],
    [
      'charts/mailer#values-production.yaml',
      'image:',
      'registry.example.com/shop/mailer:3',
      'here',
      'charts/mailer/values.yaml',
      'charts/mailer/values-production.yaml',
      1,
    ],
  ] as const)('in %s, traces %s and sets it to %s %s', async (target, key, value, where, origin, edited, reached) => {
    if (!(await api.call('GET /repositories')).items.some(({ name }) => name === 'fields')) await open('fields');
    const params = await draftIn(api, 'fields', `set-${value.replace(/\W/g, '').toLowerCase()}`);
    const field = { target, line: await lineOf(params, target, key) };
    expect((await api.call('GET /revisions/:id/targets/field', { params, query: field })).origins[0]?.file).toBe(
      origin,
    );
    const { files } = await api.call('POST /revisions/:id/targets/field', {
      params,
      body: { ...field, version: params.version, value, where },
    });
    expect(Object.keys(files)).toEqual([edited]);
    const { targets, groups } = await impact(await api.save(params, files));
    expect(targets).toHaveLength(reached);
    expect(groups.flatMap(({ changes }) => changes.map(({ after }) => String(after)))).toEqual([value]);
  });

  it('shows a viewer no secret value, in a file, a build, an impact or a search', async () => {
    await open('secret', {
      'apps/db/kustomization.yaml': 'secretGenerator:\n- {name: db, envs: [db.env]}\n',
      'apps/db/db.env': 'password=PLANTED-one\n',
      'charts/mailer/templates/secret.yaml':
        'apiVersion: v1\nkind: Secret\nmetadata: {name: smtp}\nstringData:\n  password: {{ .Values.password }}\n',
      'charts/mailer/values.yaml': `${SHOP['charts/mailer/values.yaml']}password: PLANTED-two\n`,
    });
    let params = await api.replace(await draftIn(api, 'secret', 'rotate'), 'apps/db/db.env', 'one', 'three');
    params = await api.replace(params, 'charts/mailer/values.yaml', 'two', 'four');
    const answersFor = (as: Client) => ({
      impact: as.call('GET /revisions/:id/impact', { params }),
      diff: as.call('GET /revisions/:id/diff', { params }),
      files: as.call('GET /revisions/:id/files', { params }),
      env: as.call('GET /revisions/:id/files', { params: { id: 'secret.main' }, query: { path: 'apps/db/db.env' } }),
      values: as.call('GET /revisions/:id/files', {
        params: { id: 'secret.main' },
        query: { path: 'charts/mailer/values.yaml' },
      }),
      generated: output(params, 'apps/db', as),
      templated: output(params, 'charts/mailer', as),
      compared: as.call('GET /revisions/:id/targets/diff', { params, query: { from: 'apps/db', to: 'charts/mailer' } }),
    });
    const leaking = async (as: Client) => {
      const answers = await Promise.all(
        Object.entries(answersFor(as)).map(async ([name, answer]) => [name, JSON.stringify(await answer)]),
      );
      return answers.filter(([, text]) => /PLANTED|UExBTlRF/.test(text!)).map(([name]) => name);
    };
    expect(await leaking(api)).toHaveLength(8);
    expect(await leaking(viewer)).toEqual([]);
    expect((await viewer.call('GET /search', { query: { q: 'PLANTED' } })).items).toEqual([]);

    const copy = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\ndata: {url: "db://app:PLANTED-three@db"}\n';
    const past = await api.publish(await api.save(params, { 'apps/db/url.yaml': copy }));
    const undone = async (as: Client) => JSON.stringify(await as.call('GET /revisions/:id/undo', { params: past }));
    expect(await undone(api)).toContain('PLANTED');
    expect(await undone(viewer)).not.toContain('PLANTED');
  });

  it('shows a viewer no secret value in a conflict over a file that only its kustomization makes secret', async () => {
    const file = 'apps/db/login.yaml';
    const remote = await open('disputed', {
      'apps/db/kustomization.yaml': 'secretGenerator:\n- {name: db, files: [login.yaml]}\n',
      [file]: 'word: HID-one\n',
    });
    const draft = await api.replace(await draftIn(api, 'disputed', 'rotate'), file, 'one', 'two');
    pushEdit(remote, file, 'one', 'six');
    const { id } = await catchUp(draft);
    const { items } = await api.conflicts(draft);
    const shownTo = async (as: Client) =>
      JSON.stringify([
        await as.call('GET /revisions/:id/conflicts', { params: { id } }),
        await as.call('GET /revisions/:id/conflicts/:conflict', { params: { id, conflict: items[0]!.id } }),
        await as.call('GET /revisions/:id/checks', { params: { id } }),
      ]);
    expect(await shownTo(api)).toContain('HID-six');
    expect(await shownTo(viewer)).not.toContain('HID-');
  });

  it('does not call a kpt package clean whose chart is broken', async () => {
    await api.register('imported');
    const draft = await api.save(await api.create('imported/chart/one'), {
      'Chart.yaml': SHOP['charts/mailer/Chart.yaml']!,
      'templates/a.yaml': 'kind: {{ if }}\n',
    });
    expect(await failed(draft)).toEqual(['targets']);
    const mended = await api.save(draft, {
      'templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Chart.Name }}\n',
    });
    expect((await api.call('GET /revisions/:id/manifests', { params: mended })).resources).toMatchObject([
      { name: 'mailer' },
    ]);
  });
});
