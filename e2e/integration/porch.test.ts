import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument, stringifyYaml, type ValueMap } from '@veranda/krm';
import {
  bareRepository,
  git,
  hasProgram,
  readFromApiServer,
  scratchFolder,
  startApiRelay,
  writeKubeconfig,
} from '@veranda/testing';
import {
  apply,
  type Behaviour,
  CONFIG_API,
  definitionOf,
  hasPorchCluster,
  PorchCluster,
  type Tenant,
} from '@veranda/testing/porch';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { runJob } from '../support/fleet';
import { APPLIERS, applyAs, workload } from '../support/live-objects';
import { problemOf } from '../support/problem-of';
import { WEB } from '../support/samples';
import { Server, type ServerOptions } from '../support/server';
import { clientFor, startTeam } from '../support/team';
import { variantYaml } from '../support/variants';

const PATIENTLY = { timeout: 90_000, interval: 200 };
const yamlOf = (object: object) => stringifyYaml(object as ValueMap);
const READ = ['get', 'list', 'watch'];

describe.skipIf(!hasPorchCluster())('Veranda on a cluster with a Porch double', () => {
  let cluster: PorchCluster;
  const servers: Server[] = [];
  beforeAll(async () => {
    cluster = await PorchCluster.start();
  });
  afterEach(async () => {
    for (const server of servers.splice(0)) {
      await server.stop();
      expect(server.log).not.toContain('A request failed');
    }
  });
  afterAll(() => cluster?.stop());

  async function start(options: ServerOptions) {
    const server = await Server.start(options);
    servers.push(server);
    return server;
  }

  /** A namespace with a published blueprint and an empty deployment repository. */
  async function tenantWithBlueprint(behaviour: Partial<Behaviour> = {}) {
    const tenant = await cluster.tenant(behaviour);
    await tenant.addRepository('blueprints');
    await tenant.addRepository('sites', { deployment: true });
    await tenant.publish(await tenant.create('blueprints/web/one'), WEB);
    return tenant;
  }

  const connect = ({ kubeconfig }: Tenant, more: ServerOptions = {}) =>
    start({ flags: ['--kubeconfig', kubeconfig], ...more });

  it('makes the draft of a bulk edit in Porch, once', async () => {
    const tenant = await tenantWithBlueprint();
    const { api } = await connect(tenant);
    const packages = [{ repository: 'blueprints', package: 'web' }];
    const image = { name: 'example.com/web', newTag: '1.10' };
    for (const message of ['Drafted', 'Drafted already'])
      expect((await runJob(api, { action: 'edit', packages, workspace: 'bump', image })).items).toMatchObject([
        { message },
      ]);
    expect(tenant.files('blueprints.web.bump')['setters.yaml']).toContain('tag: "1.10"');
  });

  it('gives Porch the marks for GitOps tools, and holds back a proposal that lacks them', async () => {
    const tenant = await tenantWithBlueprint();
    const foreign = await tenant.create('sites/other/one');
    await tenant.push(foreign, WEB);
    await tenant.propose(foreign);
    const { api } = await connect(tenant);
    const site = await api.publish(await api.create('sites/web/one', { type: 'clone', from: 'blueprints.web.one' }));
    // Nothing could restate Flux's default exclusions, which it would turn off.
    expect(tenant.files(site.id)['.sourceignore']).toBeUndefined();
    expect(tenant.files(site.id)['setters.yaml']).toContain('+argocd:skip-file-rendering');

    const proposal = await api.revision(foreign);
    expect((await problemOf(api.step('approve', proposal))).detail).toContain('propose it again in Veranda');
    await api.publish(await api.step('reject', proposal));
    expect(tenant.files(foreign)['setters.yaml']).toContain('+argocd:skip-file-rendering');
  });

  it('connects only when asked, remembers it, and keeps namespaces apart', async () => {
    const [tenant, other] = [
      await tenantWithBlueprint({ version: 'v4.0.0', cache: 'cr' }),
      await tenantWithBlueprint(),
    ];
    await tenant.addRepository('moved', { annotations: { 'porch.kpt.dev/v1alpha2-migration': 'true' } });
    const plugin = join(scratchFolder(), 'plugin.mjs');
    const apiVersion = 'client.authentication.k8s.io/v1';
    const credential = { apiVersion, kind: 'ExecCredential', status: { token: cluster.server.token } };
    writeFileSync(plugin, `console.log(${JSON.stringify(JSON.stringify(credential))});`);
    const exec = { apiVersion, command: process.execPath, args: [plugin] };
    const kubeconfig = writeKubeconfig(cluster.server, tenant.namespace, { exec });
    tenant.requests.length = 0;
    const server = await start({ config: { kubeconfig } });
    const { api } = server;
    const add = (body: { name: string; namespace?: string; prefix?: string; context?: string }) =>
      api.call('POST /clusters', { body: { context: 'test', ...body } });
    const names = async () => (await api.call('GET /repositories')).items.map(({ name }) => name);

    await api.register('sites');
    expect((await api.call('GET /contexts')).items).toEqual([
      { name: 'test', server: cluster.server.url, namespace: tenant.namespace, current: true },
    ]);
    expect([(await api.call('GET /clusters')).items, tenant.requests]).toEqual([[], []]);
    expect((await problemOf(add({ name: 'lost', context: 'lost' }))).detail).toContain('no context "lost"');

    expect(await add({ name: 'main' })).toMatchObject({
      state: 'ready',
      porch: { repositories: 3, denied: {} },
      problems: [expect.stringMatching(/^sites is not listed.*prefix/)],
    });
    expect((await problemOf(add({ name: 'again' }))).code).toBe('already-connected');
    await add({ name: 'other', namespace: other.namespace, prefix: 'other-' });
    expect(await names()).toEqual(['blueprints', 'moved', 'other-blueprints', 'other-sites', 'sites']);
    expect(await api.call('GET /repositories/:name', { params: { name: 'moved' } })).toMatchObject({
      error: expect.stringContaining('v1alpha2'),
      porch: { moved: true },
    });

    // From an old Porch into git, and up to its next revision, with no way to its git repository.
    const site = await api.publish(await api.create('sites/web/one', { type: 'clone', from: 'blueprints.web.one' }));
    const next = await api.create('blueprints/web/two', { type: 'copy', from: 'blueprints.web.one' });
    await api.publish(await api.replace(next, 'service.yaml', 'port: 80', 'port: 81'));
    const upgraded = await api.create('sites/web/two', { type: 'upgrade', from: site.id, to: next.id });
    expect((await api.files(upgraded))['service.yaml']).toContain('port: 81');

    await api.call('DELETE /clusters/:name', { params: { name: 'main' } });
    await server.restart();
    expect((await server.api.revision('other-blueprints.web.one')).revision).toBe(1);
    expect(await names()).toEqual(['other-blueprints', 'other-sites', 'sites']);

    await expect(start({ flags: ['--kubeconfig', kubeconfig, '--context', 'tset'] })).rejects.toThrow(
      /no context "tset".*: test/,
    );
    const team = await start({ config: { team: true, kubeconfig } });
    expect((await problemOf(team.api.call('POST /clusters', { body: { name: 'a', context: 'test' } }))).status).toBe(
      403,
    );
  });

  it('registers a repository in Porch with a Secret, syncs it, and leaves nothing behind', async () => {
    const tenant = await cluster.tenant();
    const { api } = await connect(tenant);
    const secrets = async () => (await tenant.read('v1', 'secrets')).items;
    const repositories = async () => (await tenant.read(CONFIG_API, 'repositories')).items;
    const register = (
      credentials: { secret: string } | { username: string; password: string },
      url = tenant.gitUrl('a'),
    ) => api.call('POST /repositories', { body: { name: 'sites', url, cluster: 'test', credentials } });

    expect((await problemOf(register({ secret: 'missing' }))).detail).toContain('cannot resolve credentials');
    expect((await problemOf(register({ secret: 'missing' }, scratchFolder()))).detail).toContain('HTTP only');
    expect(await repositories()).toEqual([]);

    const registered = await register({ username: 'robot', password: 'made-up' });
    expect(registered).toMatchObject({ state: 'ready', branch: 'main', porch: { namespace: tenant.namespace } });
    const [secret] = await secrets();
    expect(secret).toMatchObject({ type: 'kubernetes.io/basic-auth', data: { password: btoa('made-up') } });
    await api.call('POST /repositories/:name/sync', { params: { name: 'sites' } });
    expect((await repositories())[0].spec).toMatchObject({
      git: { secretRef: { name: secret.metadata.name } },
      sync: { runOnceAt: expect.any(String) },
    });
    await api.call('DELETE /repositories/:name', { params: { name: 'sites' } });
    expect([await repositories(), await secrets(), (await api.call('GET /repositories')).items]).toEqual([[], [], []]);
  });

  it("holds gates, counts Porch's render, and has the approver acknowledge what Porch changed", async () => {
    const tenant = await tenantWithBlueprint();
    const shared = { config: { control: { url: bareRepository() } } };
    const [{ api }, approver] = [await connect(tenant, shared), await connect(tenant, { ...shared, user: 'Approver' })];
    const checkOf = async ({ id }: { id: string }, wanted: string) =>
      (await api.call('GET /revisions/:id/checks', { params: { id } })).items.find(({ name }) => name === wanted);
    const porchResult = ({ id }: { id: string }) => api.call('GET /revisions/:id/porch-result', { params: { id } });

    let draft = await api.create('sites/web/one', { type: 'clone', from: 'blueprints.web.one' });
    expect(await checkOf(draft, 'porch')).toMatchObject({ passed: true, details: [] });
    const setTested = ({ id, version }: typeof draft, status: 'True' | null) =>
      api.call('POST /revisions/:id/conditions', {
        params: { id },
        body: { version, condition: { type: 'Tested', gate: true, status } },
      });
    draft = await setTested(draft, null);
    expect((await problemOf(api.step('propose', draft))).detail).toContain('Tested has no condition');
    draft = await setTested(draft, 'True');

    // A patch file, and then a function that neither can run yet.
    draft = await api.save(draft, { 'patch.yaml': '- op: remove\n  path: /spec\n' });
    expect((await problemOf(api.step('propose', draft))).detail).toMatch(
      /Porch's render fails.*patch\.yaml: resource/s,
    );
    draft = await api.save(draft, { 'patch.yaml': null });
    draft = await api.replace(
      draft,
      'Kptfile',
      '  mutators:\n',
      '  validators:\n  - image: example.com/audit:v1\n  mutators:\n',
    );
    expect((await porchResult(draft)).failure).toContain('example.com/audit:v1');
    tenant.behaviour.functions['example.com/audit:v1'] = (files) => files;
    draft = await api.save(draft, {});
    expect(await checkOf(draft, 'render')).toMatchObject({ passed: true });
    expect(await checkOf(draft, 'porch')).toMatchObject({
      passed: true,
      details: [expect.stringContaining('Porch ran')],
    });

    const broken = await problemOf(api.save(draft, { 'service.yaml': 'a: [' }));
    expect([broken.status, broken.detail]).toEqual([
      409,
      expect.stringMatching(/^Porch refused this: .*service\.yaml/),
    ]);

    // Porch spoils two fields once. Later saves send them back, and only the one that is fixed is forgotten.
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  key: open-sesame\n';
    tenant.behaviour.corrupt = (files) =>
      Object.fromEntries(
        Object.entries(files).map(([path, text]) => [
          path,
          text.replace('256Mi', '25Mi').replace('port: 80', 'port: 8').replace('sesame', 'x'),
        ]),
      );
    draft = await api.save(draft, { 'secret.yaml': secret });
    tenant.behaviour.corrupt = undefined;
    draft = await api.replace(draft, 'service.yaml', 'port: 8', 'port: 80');
    expect((await problemOf(api.step('propose', draft))).detail).toContain('Tested is Unknown');
    const proposal = await api.step('propose', await setTested(draft, 'True'));
    expect((await problemOf(setTested(proposal, 'True'))).detail).toContain('Porch cannot change a proposal');
    expect((await porchResult(proposal)).differences.map(({ field, before, after }) => [field, before, after])).toEqual(
      [
        [expect.stringMatching(/limits\.memory$/), '256Mi', '25Mi'],
        ['stringData.key', undefined, undefined],
      ],
    );
    await api.call('POST /revisions/:id/comments', { params: { id: proposal.id }, body: { text: 'Why so little?' } });
    expect((await api.revision(proposal.id)).version).toBe(proposal.version);
    const acknowledge = { params: { id: proposal.id }, body: { version: proposal.version } };
    expect((await problemOf(api.step('approve', proposal))).detail).toContain('the approver must acknowledge');
    await api.call('POST /revisions/:id/acknowledge', acknowledge);
    await expect
      .poll(
        async () =>
          (await approver.api.call('GET /revisions/:id/porch-result', { params: acknowledge.params })).acknowledgements,
        PATIENTLY,
      )
      .toHaveLength(1);
    expect((await problemOf(approver.api.step('approve', proposal))).detail).toContain(
      'Acknowledge the differences yourself',
    );
    await approver.api.call('POST /revisions/:id/acknowledge', acknowledge);
    expect(await approver.api.step('approve', proposal)).toMatchObject({
      revision: 1,
      updatedBy: { name: 'Approver' },
    });
  });

  it("shows Porch's variants in the fleet, plans and rolls them out, and restores what Porch overwrote", async () => {
    const tenant = await tenantWithBlueprint();
    await tenant.addRepository('north', { labels: { tier: 'edge' } });
    await tenant.addRepository('south', { labels: { tier: 'edge' } });
    const { api } = await connect(tenant);
    const upstream = { repo: 'blueprints', package: 'web', workspaceName: 'one' };
    const variant = {
      apiVersion: CONFIG_API,
      kind: 'PackageVariant',
      metadata: { name: 'shop' },
      spec: { upstream, downstream: { repo: 'sites', package: 'web' } },
    };
    const set = {
      apiVersion: 'config.porch.kpt.dev/v1alpha2',
      kind: 'PackageVariantSet',
      metadata: { name: 'edge' },
      spec: { upstream, targets: [{ repositorySelector: { matchLabels: { tier: 'edge' } } }] },
    };
    const change = (...objects: object[]) => ({ cluster: 'test', yaml: objects.map(yamlOf).join('---\n') });
    const plan = (...objects: object[]) => api.call('POST /objects/plan', { body: change(...objects) });
    const sites = async () => (await api.call('GET /fleet')).items;

    expect((await plan(variant, set)).targets.map(({ repo, action }) => `${action} ${repo}`).sort()).toEqual([
      'create north',
      'create sites',
      'create south',
    ]);
    const { workspaceName: _name, ...byNumber } = { ...upstream, revision: 1 };
    expect((await plan({ ...variant, spec: { ...variant.spec, upstream: byNumber } })).problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('Porch ignores') },
    ]);
    expect((await plan({ ...variant, metadata: { name: 'shop', labels: { 'no good': 'a' } } })).problems).toMatchObject(
      [{ code: 'refused-by-cluster' }],
    );
    expect((await tenant.read(CONFIG_API, 'packagevariants')).items).toEqual([]);
    await api.call('POST /objects', { body: change(variant, set) });
    expect(await sites()).toMatchObject([
      { variant: 'test:shop', cluster: 'test', stage: 'working', wanted: { revision: 1 } },
    ]);
    await api.call('POST /variants/reconcile', { body: {} });
    expect((await api.call('GET /revisions', { query: { repository: 'sites' } })).items).toEqual([]);

    const narrower = { ...set, spec: { upstream, targets: [{ repositories: [{ name: 'north' }] }] } };
    expect((await problemOf(api.call('POST /objects', { body: change(narrower) }))).code).toBe('unconfirmed-deletions');
    await api.call('POST /objects', {
      body: { cluster: 'test', remove: ['PackageVariantSet/edge'], confirmDeletions: ['north/web', 'south/web'] },
    });
    expect(
      (await api.call('GET /clusters/:name/objects', { params: { name: 'test' } })).items.map(({ key }) => key),
    ).toEqual(['PackageVariant/shop']);

    // From here the test plays Porch's controller, which clones, and later upgrades with the upstream winning.
    const name = (name: string) => ({ name });
    const first = await tenant.create('sites/web/packagevariant-1', {
      type: 'clone',
      clone: { upstreamRef: { upstreamRef: name('blueprints.web.one') } },
    });
    const edited = (of: string, old: string, replacement: string) => ({
      'deployment.yaml': tenant.files(of)['deployment.yaml']!.replace(old, replacement),
    });
    await tenant.push(first, edited(first, 'replicas: 2', 'replicas: 7'));
    await tenant.publish(first, edited(first, '256Mi', '2Gi'));
    const second = await tenant.create('blueprints/web/two', {
      type: 'edit',
      edit: { sourceRef: name('blueprints.web.one') },
    });
    await tenant.publish(second, { ...edited(second, '256Mi', '512Mi'), 'NEWS.md': 'More memory\n' });
    await expect.poll(sites, PATIENTLY).toMatchObject([{ stage: 'published', newer: { revision: 2 } }]);
    expect(tenant.requests.filter((request) => request.startsWith('get packagerevisionresources'))).toEqual([]);

    const job = await api.call('POST /jobs', { body: { action: 'rollout', variants: ['test:shop'], to: second } });
    await expect
      .poll(async () => (await tenant.read(CONFIG_API, 'packagevariants/shop')).spec.upstream.workspaceName, PATIENTLY)
      .toBe('two');
    const upgrade = {
      oldUpstreamRef: name('blueprints.web.one'),
      newUpstreamRef: name(second),
      localPackageRevisionRef: name(first),
    };
    const id = await tenant.create('sites/web/packagevariant-2', { type: 'upgrade', upgrade });
    await expect
      .poll(async () => (await api.call('GET /jobs/:id', { params: { id: job.id } })).items, PATIENTLY)
      .toMatchObject([{ message: 'Drafted' }]);

    const overwritten = async () => (await api.call('GET /revisions/:id/porch-result', { params: { id } })).overwritten;
    expect(await overwritten()).toMatchObject([
      { field: expect.stringMatching(/memory$/), before: '512Mi', after: '2Gi' },
    ]);
    const proposal = await api.step('propose', await api.revision(id));
    expect((await problemOf(api.step('approve', proposal))).detail).toContain('Its upgrade overwrote');
    const { version } = await api.step('reject', proposal, 'Keep the memory');
    await api.publish(await api.call('POST /revisions/:id/restore-edits', { params: { id }, body: { version } }));
    expect(tenant.files(id)).toMatchObject({
      'deployment.yaml': expect.stringMatching(/replicas: 7[\s\S]*memory: 2Gi/),
      'NEWS.md': 'More memory\n',
      Kptfile: expect.stringContaining('ref: web/v2'),
    });
  });

  it('does not write a variant over an edit that was made after its plan', async () => {
    const tenant = await tenantWithBlueprint();
    const variant = (name: string, owner: string) => ({
      apiVersion: CONFIG_API,
      kind: 'PackageVariant',
      metadata: { name },
      spec: {
        upstream: { repo: 'blueprints', package: 'web', workspaceName: 'one' },
        downstream: { repo: 'sites', package: name },
        labels: { owner },
      },
    });
    for (const name of ['a', 'b']) await tenant.apply(variant(name, 'nobody'));
    // While the first is being written, a rival edits the second, and Veranda's watch hears of it.
    const relay = await startApiRelay(cluster.server, async (method, path) => {
      if (method !== 'PUT' || !path.includes('/packagevariants/a?') || path.includes('dryRun')) return;
      await tenant.apply(variant('b', 'rival'));
      const hasHeard = async () =>
        (await api.call('GET /fleet', { query: { labels: 'owner=rival' } })).items.length > 0;
      await vi.waitUntil(hasHeard, PATIENTLY);
    });
    onTestFinished(relay.stop);
    const { api } = await start({ flags: ['--kubeconfig', writeKubeconfig(relay, tenant.namespace)] });

    const yaml = ['a', 'b'].map((name) => yamlOf(variant(name, 'me'))).join('---\n');
    expect((await problemOf(api.call('POST /objects', { body: { cluster: 'test', yaml } }))).status).toBe(409);
    expect((await tenant.read(CONFIG_API, 'packagevariants/b')).spec.labels).toEqual({ owner: 'rival' });
  });

  it('tries a revision on the server, compares it with what is live, and stores nothing', async () => {
    const tenant = await cluster.tenant();
    const { namespace } = tenant;
    const object = (kind: string, name: string, fields: object, apiVersion = 'v1', home = namespace) => ({
      apiVersion,
      kind,
      metadata: { name, namespace: home },
      ...fields,
    });
    const secret = (key: string) => object('Secret', 'key', { stringData: { key } });
    await tenant.apply(object('ConfigMap', 'same', { data: { a: '1' } }));
    await tenant.apply(object('ConfigMap', 'other', { data: { a: '1' } }));
    await tenant.apply(secret('live-value'));
    const gadget = (name: string, size: unknown) => object('Gadget', name, { size }, 'new.example.com/v1');
    const resources = [
      object('ConfigMap', 'same', { data: { a: '1' } }),
      object('ConfigMap', 'other', { data: { a: '2' } }),
      { apiVersion: 'v1', kind: 'List', items: [object('ConfigMap', 'listed', {})] },
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'run-', namespace } },
      object('Secret', 'sealed', { data: { key: 'ENC[…]' }, sops: { mac: 'ENC[…]' } }),
      object('ConfigMap', 'typo', { dta: {} }),
      secret('next-value'),
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'brand-new' } },
      object('ConfigMap', 'same', { data: {} }, 'v1', 'brand-new'),
      object('Service', 'portless', { spec: {} }, 'v1', 'brand-new'),
      object('ConfigMap', 'homeless', { data: {} }, 'v1', 'nowhere'),
      definitionOf('new.example.com/v1', 'Gadget', { properties: { size: { type: 'integer' } } }),
      gadget('fit', 1),
      gadget('unfit', 'large'),
      object('Stranger', 'a', {}, 'unknown.example.com/v1'),
      object('PackageRevision', 'a', { spec: { repository: 'sites' } }, 'porch.kpt.dev/v1alpha1'),
    ];
    const { api } = await connect(tenant);
    await api.register('local');
    const draft = await api.save(await api.create('local/web/one'), {
      'all.yaml': resources.map(yamlOf).join('---\n'),
    });
    const { items } = await api.call('POST /revisions/:id/dry-run', {
      params: { id: draft.id },
      body: { cluster: 'test' },
    });

    const where = (it: (typeof items)[number]) =>
      `${it.resource}${[namespace, ''].includes(it.namespace) ? '' : ` in ${it.namespace}`}`;
    expect(Object.fromEntries(items.map((it) => [where(it), it.outcome]))).toEqual({
      'ConfigMap/same': 'keep',
      'ConfigMap/other': 'change',
      'ConfigMap/listed': 'create',
      'ConfigMap/run-*': 'create',
      'Secret/sealed': 'unchecked',
      'ConfigMap/typo': 'refused',
      'Secret/key': 'change',
      'Namespace/brand-new': 'create',
      'ConfigMap/same in brand-new': 'create',
      'Service/portless in brand-new': 'refused',
      'ConfigMap/homeless in nowhere': 'refused',
      'CustomResourceDefinition/gadgets.new.example.com': 'create',
      'Gadget/fit': 'unchecked',
      'Gadget/unfit': 'refused',
      'Stranger/a': 'refused',
      'PackageRevision/a': 'unchecked',
    });
    expect(items.flatMap(({ changes }) => changes).map(({ field, before, after }) => [field, before, after])).toEqual([
      ['data.a', '1', '2'],
      ['data.key', undefined, undefined],
    ]);
    expect((await tenant.read('v1', 'configmaps')).items.map(({ data }: { data: object }) => data)).toEqual([
      { a: '1' },
      { a: '1' },
    ]);
    expect(await tenant.read('new.example.com/v1', 'gadgets')).toBeUndefined();
    expect(tenant.requests.filter((request) => !/^(list|watch) /.test(request))).toEqual([]);
  });

  it.skipIf(!hasProgram('kubectl'))(
    'shows the fields and resources that each deploying tool would remove',
    async () => {
      const tenant = await cluster.tenant();
      const { kubeconfig, namespace } = tenant;
      const tools = Object.keys(APPLIERS) as (keyof typeof APPLIERS)[];
      const config = (name: string, annotations = {}) => ({
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name, annotations },
      });
      const dropped = [config('dropped'), config('precious', { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' })];
      for (const tool of tools) applyAs(kubeconfig, tool, [workload(tool, 'full')]);
      applyAs(kubeconfig, 'flux', [...dropped, config('long-gone')]);
      // What an autoscaler owns is no deploying tool's to remove.
      for (const name of tools)
        await tenant.apply({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: { replicas: 7 } });

      const { api } = await connect(tenant);
      const url = await api.register('local');
      const filesOf = (resources: object[]) => ({ 'all.yaml': resources.map(yamlOf).join('---\n') });
      const full = [...tools.map((tool) => workload(tool, 'full')), ...dropped, config('never-applied')];
      const v1 = await api.publish(await api.create('local/web/one'), filesOf(full));
      const compare = async ({ id }: { id: string }) =>
        (await api.call('POST /revisions/:id/dry-run', { params: { id }, body: { cluster: 'test' } })).items;
      expect((await compare(v1)).map(({ outcome }) => outcome)).toEqual([...Array(7).fill('keep'), 'create']);

      const copy = await api.create('local/web/two', { type: 'copy', from: v1.id });
      const draft = await api.save(copy, filesOf(tools.map((tool) => workload(tool, 'lean'))));
      const trials = await compare(draft);
      for (const { changes } of trials.slice(0, tools.length)) {
        expect(
          changes.map(({ change, field }) => `${change} ${field.replace('spec.template.spec.', '')}`).sort(),
        ).toEqual([
          'added containers[name=app].readinessProbe.tcpSocket',
          'removed containers[name=app].readinessProbe.httpGet',
          'removed containers[name=app].resources.limits.memory',
          'removed containers[name=app].securityContext',
          'removed containers[name=sidecar]',
        ]);
      }
      const removals = (items: typeof trials) => items.slice(tools.length).map((it) => `${it.outcome} ${it.resource}`);
      expect(removals(trials)).toEqual(['delete ConfigMap/dropped', 'orphan ConfigMap/precious']);

      const [SOURCE, FLUX] = ['source.toolkit.fluxcd.io/v1', 'kustomize.toolkit.fluxcd.io/v1'];
      await tenant.define(SOURCE, 'GitRepository');
      await tenant.define(FLUX, 'Kustomization');
      await tenant.apply({
        apiVersion: SOURCE,
        kind: 'GitRepository',
        metadata: { name: 'sites' },
        spec: { url, ref: { branch: 'main' } },
      });
      await tenant.apply({
        apiVersion: FLUX,
        kind: 'Kustomization',
        metadata: { name: 'sites' },
        spec: { path: './web', prune: false, sourceRef: { kind: 'GitRepository', name: 'sites' } },
        status: { inventory: { entries: [{ id: `${namespace}_long-gone__ConfigMap`, v: 'v1' }] } },
      });
      for (const tool of tools) applyAs(kubeconfig, tool, [workload(tool, 'lean')]);
      await api.call('POST /clusters/:name/refresh', { params: { name: 'test' } });
      const after = await compare(draft);
      expect(after.slice(0, tools.length).map(({ outcome }) => outcome)).toEqual(tools.map(() => 'keep'));
      expect(removals(after)).toEqual(['long-gone', 'dropped', 'precious'].map((name) => `orphan ConfigMap/${name}`));
    },
  );

  it("uses a cluster's CRDs and objects, and shows what its GitOps tools report", async () => {
    const tenant = await cluster.tenant();
    const rule = {
      type: 'object',
      required: ['lane'],
      properties: { lane: { type: 'string' }, speed: { type: 'integer' } },
    };
    const rules = {
      type: 'array',
      items: rule,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['lane'],
    };
    const ROAD = { apiVersion: 'roads.example.com/v1', kind: 'Road' };
    const tools = [
      { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' },
      { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' },
      { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application' },
      { apiVersion: 'configsync.gke.io/v1beta1', kind: 'RootSync' },
    ] as const;
    await tenant.define(ROAD.apiVersion, ROAD.kind, {
      properties: { spec: { type: 'object', properties: { rules } } },
    });
    for (const { apiVersion, kind } of tools) await tenant.define(apiVersion, kind);
    await expect.poll(() => readFromApiServer(cluster.server, '/openapi/v3'), PATIENTLY).toContain('roads.example.com');
    const { api } = await connect(tenant);
    await api.register('blueprints');
    const url = await api.register('sites', { deployment: true });
    await expect.poll(async () => (await api.call('GET /kinds')).items, PATIENTLY).toContainEqual(ROAD);
    expect((await api.call('GET /schema', { query: ROAD })).schema).toMatchObject({
      properties: { spec: { properties: { rules } } },
    });

    // Without the CRD's key, the two edits of this list would conflict.
    const road = (...rules: [string, number][]) => ({
      ...ROAD,
      metadata: { name: 'a' },
      spec: { rules: rules.map(([lane, speed]) => ({ lane, speed })) },
    });
    const point = {
      ...ROAD,
      metadata: { name: 'own', annotations: { 'kpt.dev/config-injection': 'required' } },
      spec: {},
    };
    const one = await api.publish(await api.create('blueprints/road/one'), {
      'road.yaml': yamlOf(road(['left', 1], ['right', 1])),
    });
    const site = await api.publish(
      await api
        .create('sites/road/one', { type: 'clone', from: one.id })
        .then((it) => api.replace(it, 'road.yaml', 'speed: 1', 'speed: 2')),
    );
    const two = await api.publish(await api.create('blueprints/road/two', { type: 'copy', from: one.id }), {
      'road.yaml': yamlOf(road(['right', 3], ['left', 1], ['bus', 1])),
    });
    const upgraded = await api.create('sites/road/two', { type: 'upgrade', from: site.id, to: two.id });
    const files = await api.files(upgraded);
    expect(Object.keys(files).filter((path) => path.startsWith('.'))).toEqual([]);
    expect(parseDocument(files['road.yaml']!).value).toMatchObject(road(['right', 3], ['left', 2], ['bus', 1]));

    await api.publish(await api.create('blueprints/injected/one'), { 'point.yaml': yamlOf(point) });
    await tenant.apply(road(['live', 1]));
    const params = { name: 'test' };
    expect((await api.call('GET /clusters/:name/sources', { params, query: ROAD })).items).toEqual(['a']);
    expect(
      (
        await problemOf(
          api.call('GET /clusters/:name/sources', { params, query: { apiVersion: 'v1', kind: 'Secret' } }),
        )
      ).status,
    ).toBe(400);
    const spec = {
      upstream: { repo: 'blueprints', package: 'injected', workspaceName: 'one' },
      downstream: { repo: 'sites', package: 'injected' },
      injectors: [{ name: 'a' }],
    };
    await api.call('POST /objects', {
      body: { yaml: yamlOf({ apiVersion: CONFIG_API, kind: 'PackageVariant', metadata: { name: 'a' }, spec }) },
    });
    await api.call('POST /clusters/:name/sources', { params, body: { ...ROAD, name: 'a' } });
    expect((await api.call('GET /activity', { query: { limit: 2 } })).items).toMatchObject([
      { action: 'Copy a source from', subject: 'test: Road.roads.example.com/a' },
      { action: 'Change', site: 'a', repository: 'sites' },
    ]);
    const injected = async () => (await api.files({ id: 'sites.injected.packagevariant-1' }))['point.yaml'];
    await expect.poll(injected, PATIENTLY).toMatch(/lane: live\s+speed: 1/);
    await tenant.apply(road(['live', 9]));
    await expect.poll(injected, PATIENTLY).toMatch(/lane: live\s+speed: 9/);

    const ready = [{ type: 'Ready', status: 'True', message: 'Applied', observedGeneration: 1 }];
    const tip = git(url, 'rev-parse', 'main');
    const source = { repoURL: url, path: 'road', targetRevision: 'HEAD' };
    const fields = [
      { spec: { url, ref: { branch: 'main' } }, status: { conditions: ready } },
      {
        spec: { path: './road', sourceRef: { kind: 'GitRepository', name: 'a' } },
        status: { conditions: ready, lastAppliedRevision: `main@sha1:${tip}` },
      },
      {
        spec: { source },
        status: { sync: { status: 'OutOfSync', revision: tip, comparedTo: { source } }, health: { status: 'Healthy' } },
      },
      {
        spec: { git: { repo: url, branch: 'main' } },
        status: { lastSyncedCommit: tip, sync: { commit: tip, errors: [{ errorMessage: 'KNV2009' }] } },
      },
    ];
    for (const [at, tool] of tools.entries()) await tenant.apply({ ...tool, metadata: { name: 'a' }, ...fields[at] });
    await tenant.apply({
      ...tools[3],
      metadata: { name: 'other-branch' },
      spec: { git: { repo: url, branch: 'staging' } },
    });
    const deliveries = async () =>
      (await api.call('GET /repositories/:name', { params: { name: 'sites' } })).deliveries
        .map((it) => `${it.tool} /${it.path} ${it.sync} ${it.health}`)
        .sort();
    await expect
      .poll(deliveries, PATIENTLY)
      .toEqual(['Argo CD /road out-of-sync unknown', 'Config Sync / failed degraded', 'Flux /road synced healthy']);
    expect((await api.call('GET /fleet')).items[0]?.deliveries.map(({ tool }) => tool)).toEqual(['Config Sync']);
  });

  it('says what RBAC forbids, and marks only what it cannot read', async () => {
    const tenant = await tenantWithBlueprint();
    const repositories = { apiGroups: ['config.porch.kpt.dev'], resources: ['repositories'], verbs: READ };
    const drafts = { apiGroups: ['porch.kpt.dev'], resources: ['packagerevisions', 'packagerevisionresources'] };
    const author = await tenant.account([repositories, { ...drafts, verbs: [...READ, 'create', 'update'] }]);
    const outsider = await tenant.account([repositories]);
    const entry = (name: string, access: typeof author) => ({
      name,
      context: 'test',
      kubeconfig: writeKubeconfig(access, tenant.namespace),
    });
    const clusters = [
      entry('author', author),
      { ...entry('outsider', outsider), prefix: 'outsider-' },
      entry('stranger', { ...author, token: 'unknown' }),
    ];
    const { api } = await start({ config: { clusters } });

    const { porch } = await api.call('GET /repositories/:name', { params: { name: 'sites' } });
    expect(Object.keys(porch!.denied)).toEqual([
      'decide',
      'delete',
      'register',
      'sync',
      'unregister',
      'variants',
      'sets',
    ]);
    expect(porch!.denied.decide).toContain('update packagerevisions/approval');
    const proposal = await api.step(
      'propose',
      await api.create('sites/web/one', { type: 'clone', from: 'blueprints.web.one' }),
    );
    expect(await problemOf(api.step('approve', proposal))).toMatchObject({
      status: 403,
      detail: expect.stringContaining('approval'),
    });

    expect(await api.call('GET /repositories/:name', { params: { name: 'outsider-sites' } })).toMatchObject({
      state: 'failing',
      error: expect.stringContaining('cannot list resource "packagerevisions"'),
    });
    expect((await api.call('GET /clusters')).items.map(({ state, error }) => [state, error])).toEqual([
      ['ready', null],
      ['ready', null],
      ['failing', expect.stringContaining('does not accept these credentials')],
    ]);
    expect((await problemOf(api.call('DELETE /clusters/:name', { params: { name: 'author' } }))).code).toBe(
      'configured-cluster',
    );
  });

  it("counts whoever changed one of Porch's variants as the author of what follows", async () => {
    const tenant = await tenantWithBlueprint();
    const [RBAC, metadata] = ['rbac.authorization.k8s.io', { name: 'everyone' }];
    await tenant.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'Role',
      metadata,
      rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }],
    });
    await tenant.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'Role', ...metadata },
      subjects: [{ kind: 'Group', name: 'system:authenticated' }],
    });
    const admin = [{ role: 'admin' }] as const;
    const members = { changer: admin, proposer: admin, other: admin };
    const config = {
      separateApprover: true,
      control: { url: bareRepository() },
      clusters: [{ name: 'test', context: 'test', kubeconfig: tenant.kubeconfig }],
    };
    const server = await startTeam(members, config);
    // It never polls, so it has not heard of the steps that the other records.
    const behind = await startTeam(members, { ...config, polling: { activeSeconds: 3600, idleSeconds: 3600 } });
    servers.push(server, behind);
    const [changer, proposer, other] = [
      clientFor(server, 'changer'),
      clientFor(server, 'proposer'),
      clientFor(server, 'other'),
    ];

    const yaml = variantYaml('shop', {
      upstream: { repo: 'blueprints', package: 'web', workspaceName: 'one' },
      downstream: { repo: 'sites', package: 'web' },
    });
    await changer.call('POST /objects', { body: { cluster: 'test', yaml } });
    // The double has no variant controller, so the test takes its steps.
    await tenant.create('sites/web/packagevariant-1');
    await clientFor(behind, 'proposer').revision('sites.web.packagevariant-1');
    const proposal = await proposer.step('propose', await proposer.revision('sites.web.packagevariant-1'));
    await expect(clientFor(behind, 'proposer').step('approve', proposal)).rejects.toThrow('You wrote or proposed');
    await expect(changer.step('approve', proposal)).rejects.toThrow('caused this');
    const published = await other.step('approve', proposal);
    expect(
      (await other.call('GET /activity', { query: { site: 'test:shop' } })).items.map(({ action }) => action),
    ).toEqual(['Approve', 'Propose', 'Create']);

    await other.call('POST /objects', {
      body: { cluster: 'test', remove: ['PackageVariant/shop'], confirmDeletions: ['sites/web'] },
    });
    const doomed = await proposer.step('propose-deletion', await proposer.revision(published.id));
    await expect(other.step('approve-deletion', doomed)).rejects.toThrow('someone else');
    await changer.step('approve-deletion', doomed);
  });

  it('acts in the cluster as whoever has signed in, in bulk jobs too', async () => {
    const tenant = await tenantWithBlueprint();
    const RBAC = 'rbac.authorization.k8s.io';
    const grant = async (name: string, kind: string, subject: string, rules: object[]) => {
      await tenant.apply({ apiVersion: `${RBAC}/v1`, kind: 'Role', metadata: { name }, rules });
      const roleRef = { apiGroup: RBAC, kind: 'Role', name };
      await tenant.apply({
        apiVersion: `${RBAC}/v1`,
        kind: 'RoleBinding',
        metadata: { name },
        roleRef,
        subjects: [{ kind, name: subject }],
      });
    };
    const inPorch = (resources: string[], verbs: string[]) => ({
      apiGroups: ['porch.kpt.dev', 'config.porch.kpt.dev'],
      resources,
      verbs,
    });
    await grant('authors', 'Group', 'rédaction', [
      inPorch(['packagerevisions', 'packagerevisionresources'], ['create', 'update']),
    ]);
    await grant('approver', 'User', 'approver@example.com', [
      inPorch(['packagerevisions/approval'], ['update']),
      { apiGroups: [''], resources: ['configmaps'], verbs: ['list'] },
    ]);
    // Veranda's own account may only read, and impersonate these.
    const resourceNames = ['author@example.com', 'approver@example.com', 'rédaction'];
    const rules = [
      inPorch(['*'], READ),
      { apiGroups: [''], resources: ['users', 'groups'], verbs: ['impersonate'], resourceNames },
    ];
    await apply(cluster.server, {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata: { name: 'veranda' },
      rules,
    });
    const kubeconfig = writeKubeconfig(await tenant.account('veranda'), tenant.namespace);

    const groupsOf = { author: ['rédaction', 'system:masters', 'unlisted'], approver: [], stranger: [] };
    const tokens = Object.entries(groupsOf).map(([name, groups]) => ({
      name,
      groups,
      email: `${name}@example.com`,
      sha256: createHash('sha256').update(name).digest('hex'),
    }));
    const signIn = { issuer: cluster.server.url, clientId: 'veranda', sessionSecret: '0'.repeat(32), tokens };
    const roles = [{ role: 'admin', users: ['*'], groups: ['rédaction', 'system:masters'] }];
    const server = await start({
      config: {
        publicUrl: 'https://veranda.invalid',
        signIn,
        roles,
        clusters: [{ name: 'test', context: 'test', kubeconfig }],
      },
    });
    const [author, approver, stranger] = [
      clientFor(server, 'author'),
      clientFor(server, 'approver'),
      clientFor(server, 'stranger'),
    ];
    const denied = async (api: typeof author) =>
      (await api.call('GET /repositories/:name', { params: { name: 'sites' } })).porch!.denied;

    expect(await denied(author)).toSatisfy((it) => it.decide && !it.create);
    expect(await denied(approver)).toSatisfy((it) => it.create && !it.decide);
    expect((await denied(stranger)).save).toContain('may not act as you');
    expect((await problemOf(approver.create('sites/web/one'))).detail).toContain(
      'User "approver@example.com" cannot create',
    );
    const proposal = await author.step(
      'propose',
      await author.create('sites/web/one', { type: 'clone', from: 'blueprints.web.one' }),
    );
    const { id, version } = proposal;

    const sources = { params: { name: 'test' }, query: { apiVersion: 'v1', kind: 'ConfigMap' } };
    expect(await approver.call('GET /clusters/:name/sources', sources)).toEqual({ items: [] });
    const spec = {
      upstream: { repo: 'blueprints', package: 'web', workspaceName: 'one' },
      downstream: { repo: 'sites', package: 'web' },
    };
    const variant = { apiVersion: CONFIG_API, kind: 'PackageVariant', metadata: { name: 'shop' }, spec };
    const refusals = await Promise.all([
      problemOf(author.call('GET /clusters/:name/sources', sources)),
      problemOf(author.call('POST /repositories/:name/sync', { params: { name: 'sites' } })),
      problemOf(author.call('DELETE /repositories/:name', { params: { name: 'sites' } })),
      problemOf(
        author.call('POST /repositories', { body: { name: 'more', url: tenant.gitUrl('more'), cluster: 'test' } }),
      ),
      problemOf(author.call('POST /objects', { body: { cluster: 'test', yaml: yamlOf(variant) } })),
    ]);
    const { items: trials } = await author.call('POST /revisions/:id/dry-run', {
      params: { id },
      body: { cluster: 'test' },
    });
    for (const words of [...refusals.map(({ detail }) => detail), trials[0]?.message])
      expect(words).toContain('User "author@example.com" cannot');

    await tenant.apply(variant);
    await expect.poll(async () => (await author.call('GET /fleet')).total, PATIENTLY).toBe(1);
    const approveAll = async (api: typeof author, words: string) => {
      const job = await api.call('POST /jobs', {
        body: { action: 'approve', revisions: [{ variant: 'test:shop', id, version }] },
      });
      await expect
        .poll(async () => (await api.call('GET /jobs/:id', { params: { id: job.id } })).items[0]?.message, PATIENTLY)
        .toContain(words);
    };
    await approveAll(author, 'User "author@example.com" cannot update');
    await approveAll(approver, 'Published as v1');
    expect((await tenant.porch('GET', `packagerevisions/${id}`)).body.status.publishedBy).toBe('approver@example.com');
  });

  it('marks a slow Porch and a cluster that is down as stale, works on meanwhile, and follows again', async () => {
    const tenant = await tenantWithBlueprint();
    const { api } = await start({
      config: { clusters: [{ name: 'test', context: 'test', kubeconfig: tenant.kubeconfig, timeoutSeconds: 5 }] },
    });
    const blueprints = () => api.call('GET /repositories/:name', { params: { name: 'blueprints' } });
    const ids = async () =>
      (await api.call('GET /revisions', { query: { repository: 'blueprints' } })).items.map(({ id }) => id);
    await api.register('local');
    await api.files({ id: 'blueprints.web.one' });

    let release = () => {};
    tenant.behaviour.delay = new Promise<void>((resolve) => (release = resolve));
    await expect.poll(async () => (await blueprints()).error, PATIENTLY).toContain('did not answer within 5 s');
    release();
    await expect.poll(async () => (await blueprints()).state, PATIENTLY).toBe('ready');

    await cluster.restart(async () => {
      await expect.poll(async () => (await blueprints()).error, PATIENTLY).toContain('cannot be reached');
      const { checkedAt } = await blueprints();
      expect(await ids()).toEqual(['blueprints.web.one', 'blueprints.web.main']);
      await api.publish(await api.create('local/web/one', { type: 'clone', from: 'blueprints.web.one' }));
      expect((await problemOf(api.create('blueprints/db/one'))).status).toBe(502);
      expect((await api.call('GET /inbox')).items).toEqual([]);
      expect(await blueprints()).toMatchObject({ state: 'failing', checkedAt: checkedAt! });
    });
    await expect.poll(async () => (await blueprints()).state, PATIENTLY).toBe('ready');
    await tenant.create('blueprints/db/one');
    await expect.poll(ids, PATIENTLY).toContain('blueprints.db.one');
  }, 300_000);
});
