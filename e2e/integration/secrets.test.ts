import { gunzipSync } from 'node:zlib';
import { hasProgram } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { PLANTED, plantSecrets, quotingPolicy } from '../support/planted-secrets';
import { ROUTE_TABLE } from '../support/route-table';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';
import { apply, configMapYaml, setYaml, variantYaml } from '../support/variants';

type Ask = { key: string; params?: Record<string, string>; query?: object; body?: object };

let server: Server;
let admin: Client;
let asks: Ask[];

/** Every route, about every thing that it can name. A write names a version that is gone, and so changes nothing. */
async function everyRequest(): Promise<Ask[]> {
  const { items: revisions } = await admin.call('GET /revisions');
  const { items: variants } = await admin.call('GET /variants');
  const { items: objects } = await admin.call('GET /objects');
  const { items: jobs } = await admin.call('GET /jobs');
  const ofRevisions = await Promise.all(revisions.map(({ id, version }) => requestsAbout(id, version)));
  const named = (key: string): Record<string, string>[] => {
    if (key.includes('/revisions/:id')) return revisions.map(({ id }) => ({ id }));
    if (key.includes('/jobs/:id')) return jobs.map(({ id }) => ({ id }));
    if (key.includes('/variants/:name')) return variants.map(({ name }) => ({ name }));
    if (key.includes('/objects/:kind'))
      return objects.map(({ key }) => ({ kind: key.split('/')[0], name: key.split('/')[1] }));
    return [key.startsWith('GET /repositories/') ? { name: 'sites' } : {}];
  };
  const changes = /roll-back|undo|comments|waivers|retry/;
  const listed = Object.entries(ROUTE_TABLE).flatMap(([key, [, , request]]) => {
    const all = key.startsWith('GET') ? named(key) : changes.test(key) ? [{}] : named(key).slice(0, 2);
    return all.map((params) => ({ key, params, ...request }));
  });
  const harmless = variantYaml('mine', {
    upstream: { repo: 'sandbox', package: 'none', revision: 1 },
    downstream: { repo: 'sandbox', package: 'mine' },
  });
  return [
    ...listed,
    ...ofRevisions.flat(),
    ...['password', 'pin:', 'PASSWORD', 'value', 'kind'].map((q) => ({ key: 'GET /search', query: { q, by: 'text' } })),
    ...variants.map(({ name }) => ({ key: 'POST /objects/preview', body: { yaml: harmless, variant: name } })),
    { key: 'GET /inbox', query: { wait: true } },
    { key: 'GET /policies/violations', query: { wait: true } },
    { key: 'POST /policies/preview', query: { wait: true }, body: { yaml: quotingPolicy('tried') } },
    { key: 'GET /publications', query: { repository: 'blueprints', package: 'db' } },
  ];
}

async function requestsAbout(id: string, version: string): Promise<Ask[]> {
  const params = { id };
  const ask = (route: string, query = {}, more = {}): Ask => ({
    key: `GET /revisions/:id/${route}`,
    params: { id, ...more },
    query,
  });
  const { files, binaries } = await admin.call('GET /revisions/:id/files', { params });
  const { items: history } = await admin.call('GET /revisions/:id/history', { params });
  const { items: conflicts } = await admin.conflicts(params);
  const { items: patches } = await admin.call('GET /revisions/:id/patches', { params });
  return [
    ...[...Object.keys(files), ...binaries.map(({ path }) => path), '.veranda-merge'].map((path) =>
      ask('raw', { path }),
    ),
    ...history.map((step) => ask('files', { version: step.version })),
    ...['upstream', 'blueprints.db.one'].flatMap((against) => [ask('diff', { against }), ask('summary', { against })]),
    ask('manifests/diff', { against: 'sites.overlay.one' }),
    ask('upgrade', { to: 'blueprints.db.two' }),
    ask('upgrade', { to: 'blueprints.db.two', strategy: 'force-delete-replace' }),
    ...conflicts.flatMap(({ id: conflict }) => [
      ask('conflicts/:conflict', {}, { conflict }),
      ask('conflicts/:conflict/raw', { side: 'local' }, { conflict }),
    ]),
    ...patches.map(({ id: patch }) => ask('patches/:patch', {}, { patch })),
    { key: 'POST /revisions/:id/preview', params, body: { version, files: {} } },
  ];
}

async function answerTo(member: string, { key, params = {}, query = {}, body }: Ask): Promise<string> {
  const absent = [...key.matchAll(/:(\w+)/g)].map(([, name]) => [name, 'none']);
  const request = { params: { ...Object.fromEntries(absent), ...params }, query, body };
  const response = await clientFor(server, member).send(key, request);
  expect(response.status, `${member}: ${key} ${JSON.stringify(params)}`).not.toBeOneOf([429, 500]);
  if (key === 'GET /events') return response.body!.cancel().then(() => '');
  const bytes = Buffer.from(await response.arrayBuffer());
  return (key === 'GET /revisions/:id/archive' && response.ok ? gunzipSync(bytes) : bytes)
    .toString('latin1')
    .replaceAll('\0', '');
}

/** By route, the first place at which someone is shown a planted value. */
async function findings(member: string): Promise<Record<string, string>> {
  const found: Record<string, string> = {};
  for (const ask of asks) {
    const answer = await answerTo(member, ask);
    const at = answer.search(PLANTED);
    if (at >= 0)
      found[ask.key] ??= `${JSON.stringify([ask.params, ask.query])} ${answer.slice(Math.max(0, at - 200), at + 40)}`;
  }
  expect(server.log).not.toMatch(PLANTED);
  return found;
}

async function startWithSecrets() {
  const both = ['blueprints', 'sites'];
  server = await startTeam({
    admin: [{ role: 'admin' }],
    approver: [{ role: 'approver', repositories: both }],
    author: [{ role: 'author', repositories: both }],
    trusted: [{ role: 'viewer', secrets: true }],
    viewer: [{ role: 'viewer', repositories: both }],
    outsider: [{ role: 'viewer' }, { role: 'admin', repositories: ['sandbox'] }],
    newcomer: [],
  });
  admin = clientFor(server, 'admin');
  await admin.register('sandbox');
  await plantSecrets(admin);
}

describe.skipIf(!hasProgram('kustomize'))('secrets that are planted everywhere', () => {
  beforeAll(async () => {
    await startWithSecrets();
    asks = await everyRequest();
  });
  afterAll(() => server.stop());

  it.each(['newcomer', 'viewer', 'outsider'])(
    'reach no %s by any route',
    async (member) => {
      expect(await findings(member)).toEqual({});
    },
    120_000,
  );

  it.each(['author', 'approver', 'admin'])(
    'reach an %s in content, and in no list or search',
    async (member) => {
      const content = [
        'impact',
        'files',
        'raw',
        'archive',
        'render',
        'diff',
        'manifests',
        'manifests.yaml',
        'manifests/diff',
      ];
      const merges = [
        'upgrade',
        'roll-back',
        'undo',
        'conflicts',
        'conflicts/:conflict',
        'conflicts/:conflict/raw',
        'patches/:patch',
      ];
      expect(Object.keys(await findings(member)).sort()).toEqual(
        [
          ...[...content, ...merges].map((route) => `GET /revisions/:id/${route}`),
          'POST /revisions/:id/preview',
          'GET /fleet/conflicts',
          'GET /fleet/changes',
          'GET /drafts/conflicts',
          'GET /drafts/changes',
          'GET /variants/:name',
          'GET /objects/:kind/:name',
        ].sort(),
      );
    },
    120_000,
  );

  it('leave a viewer the rest of each file, and say which are masked', async () => {
    const params = { id: 'blueprints.db.two' };
    const { files, masked } = await clientFor(server, 'viewer').call('GET /revisions/:id/files', { params });
    expect(masked).toEqual(['Kptfile', 'README.md', 'client.yaml', 'licence.yaml', 'secret.yaml', 'setters.yaml']);
    expect(files['client.yaml']).toMatch(
      /name: client\ndata:\n {2}pin: ‹secret \d+› # kpt-set: \$\{pin}\n {2}dsn: postgres:\/\/app:‹secret \d+›@db\/app\n/,
    );
    expect(files['README.md']).toContain('Set it so:');
    const trusted = await clientFor(server, 'trusted').call('GET /revisions/:id/files', { params });
    expect(trusted).toMatchObject({ masked: [], files: await admin.files(params) });
  });

  it('cannot be spelt out by searching', async () => {
    const search = (member: string) =>
      clientFor(server, member).call('GET /search', { query: { q: 'PLANTED-p', by: 'text' } });
    expect((await search('viewer')).total).toBe(0);
    expect((await search('author')).total).toBeGreaterThan(0);
  });
});

// These write, which would change what the others find.
describe.skipIf(!hasProgram('kustomize'))('planted secrets, while people work,', () => {
  beforeAll(startWithSecrets);
  afterAll(() => server.stop());

  it('stay hidden in a set from the author of one of its sites, and in a variant that has no package yet', async () => {
    const upstream = { repo: 'blueprints', package: 'db', revision: 9 };
    const pipeline = { mutators: [{ image: 'apply-setters:v0.2', configMap: { pin: 'zq4' } }] };
    const targets = [
      { repositories: [{ name: 'sandbox', packageNames: ['near'] }] },
      { repositories: [{ name: 'sites', packageNames: ['far'] }], template: { pipeline } },
    ];
    const unknown = {
      upstream: { ...upstream, package: 'none' },
      downstream: { repo: 'sites', package: 'lost' },
      pipeline,
    };
    await apply(admin, setYaml('split', { upstream, targets }), variantYaml('lost', unknown));
    for (const params of [
      { kind: 'PackageVariantSet', name: 'split' },
      { kind: 'PackageVariant', name: 'lost' },
    ]) {
      const { yaml } = await clientFor(server, 'outsider').call('GET /objects/:kind/:name', { params });
      expect(yaml).toContain('pin: ‹secret 1›');
    }
  });

  it('stay hidden in a setter after a release has deleted their Secret', async () => {
    const params = await admin.publish(await admin.revision('blueprints.db.deleted'));
    expect((await admin.files(params))['setters.yaml']).toMatch(PLANTED);
    expect(JSON.stringify(await clientFor(server, 'viewer').files(params))).not.toMatch(PLANTED);
    const violations = await answerTo('viewer', { key: 'GET /policies/violations', query: { wait: true } });
    expect(violations).toMatch(/Quoted: .*@db\/app/);
    expect(violations).not.toMatch(PLANTED);
  });

  it('cannot be copied to where a viewer is an author', async () => {
    const outsider = clientFor(server, 'outsider');
    const { url } = await admin.call('GET /repositories/:name', { params: { name: 'blueprints' } });
    const open = await admin.publish(await admin.create('blueprints/open/one'), { 'a.yaml': configMapYaml('a', {}) });
    const clone = await outsider.create('sandbox/mine/one', { type: 'clone', from: open.id });
    const ends = {
      upstream: { repo: 'blueprints', package: 'db', revision: 1 },
      downstream: { repo: 'sandbox', package: 'db' },
    };
    const { Kptfile = '' } = await outsider.files(clone);
    expect(Kptfile).toContain(url);
    for (const attempt of [
      () => outsider.create('sandbox/db/one', { type: 'clone', from: 'blueprints.db.one' }),
      () => outsider.call('GET /revisions/:id/upgrade', { params: clone, query: { to: 'blueprints.db.one' } }),
      () =>
        outsider.call('POST /revisions/:id/upgrade', {
          params: clone,
          body: { version: clone.version, to: 'blueprints.db.one' },
        }),
      () => outsider.save(clone, { Kptfile: Kptfile.replaceAll('open', 'db').replace(/ +commit: .*\n/, '') }),
      () =>
        outsider.save(clone, {
          Kptfile: Kptfile.replaceAll('open', 'db')
            .replaceAll('db/v1', 'db/v9')
            .replace(/ +commit: .*\n/, ''),
        }),
      () => apply(outsider, variantYaml('mine', ends)),
    ]) {
      await expect(attempt()).rejects.toMatchObject({ document: { status: 403, code: 'holds-secrets' } });
    }
    const { files } = await outsider.call('GET /revisions/:id/diff', {
      params: clone,
      query: { against: 'blueprints.db.one' },
    });
    expect(JSON.stringify(files)).toContain('‹secret');
    expect(JSON.stringify(files)).not.toMatch(PLANTED);
  });
});
