import type { ObjectChange } from '@veranda/api';
import { filesFromTexts, type Value } from '@veranda/krm';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { refusal } from '../support/refusal';
import { WEB } from '../support/samples';
import { Server } from '../support/server';
import { apply, configMapYaml, repositoryYaml, settled, setYaml, targetOf, variantYaml } from '../support/variants';

const upstream = (revision: number) => ({ repo: 'blueprints', package: 'web', revision });
const withReplicas = (count: number) =>
  filesFromTexts({ ...WEB, 'deployment.yaml': WEB['deployment.yaml'].replace('replicas: 2', `replicas: ${count}`) });
const start = (activeSeconds: number) =>
  Server.start({ config: { control: { url: control }, polling: { activeSeconds } } });
const drafts = (remote: string) =>
  git(remote, 'for-each-ref', '--format=%(refname:lstrip=3)', 'refs/heads/drafts').split('\n').filter(Boolean);
const reconcile = async (client: Client) => (await client.call('POST /variants/reconcile', { body: {} })).items;

let control: string;
let blueprints: string;
let server: Server;
let api: Client;

beforeEach(async () => {
  [control, blueprints] = [bareRepository(), bareRepository()];
  for (const revision of [1, 2, 3]) pushFolder(blueprints, 'web', withReplicas(revision), `web/v${revision}`);
  server = await start(1);
  api = server.api;
  await api.register('blueprints', { url: blueprints });
});
afterEach(() => server.stop());

describe('a set', () => {
  let remotes: Record<'oslo' | 'lima' | 'pune', string>;
  const site = (name: keyof typeof remotes, labels: Record<string, string>) =>
    repositoryYaml(name, remotes[name], labels);
  const edge = (valueExpr = 'repository.labels.region', revision = 1) =>
    setYaml('edge', {
      upstream: upstream(revision),
      targets: [
        {
          repositorySelector: { matchLabels: { tier: 'edge' } },
          template: { packageContext: { dataExprs: [{ key: 'region', valueExpr }] } },
        },
      ],
    });

  beforeEach(async () => {
    remotes = { oslo: bareRepository(), lima: bareRepository(), pune: bareRepository() };
    await apply(
      api,
      site('oslo', { tier: 'edge', region: 'eu' }),
      site('lima', { tier: 'edge', region: 'sa' }),
      site('pune', { tier: 'core' }),
    );
  });

  it('is planned and previewed without a write, made as previewed, and explained', async () => {
    // The record of earlier requests is pushed whenever it is due.
    const controlRefs = () =>
      git(control, 'for-each-ref')
        .replace(/^.*\/veranda-activity$\n?/m, '')
        .trim();
    const before = controlRefs();
    const plan = await api.call('POST /objects/plan', { body: { yaml: edge() } });
    const preview = await api.call('POST /objects/preview', { body: { yaml: edge(), variant: 'edge-oslo-web' } });
    expect(plan.targets.map(({ action, repo }) => `${action} ${repo}`)).toEqual(['create lima', 'create oslo']);
    expect(plan.problems).toMatchObject([{ severity: 'warning', code: 'no-workspace-name' }]);
    expect(preview.changes).toContainEqual(expect.objectContaining({ field: 'data.region', after: 'eu' }));
    expect([controlRefs(), git(remotes.oslo, 'for-each-ref')]).toEqual([before, '']);

    await apply(api, edge());
    const files = await api.files(await targetOf(api, 'edge-oslo-web'));
    expect(files).toMatchObject(Object.fromEntries(preview.files.map(({ path, after }) => [path, after?.text])));
    expect(await settled(api, 'edge-lima-web')).toMatchObject({ set: 'edge', labels: { region: 'sa' } });

    // It previews the conflicts of an upgrade.
    const draft = await targetOf(api, 'edge-oslo-web');
    await api.publish(await api.replace(draft, 'deployment.yaml', 'replicas: 1', 'replicas: 9'));
    const body = { yaml: edge(undefined, 2), variant: 'edge-oslo-web' };
    expect((await api.call('POST /objects/preview', { body })).warnings).toEqual([
      expect.stringContaining('Conflict in deployment.yaml'),
    ]);

    // It shows a member as the variant that it amounts to.
    const { yaml } = await api.call('GET /variants/:name', { params: { name: 'edge-lima-web' } });
    const spec = { downstream: { repo: 'lima', package: 'web' }, packageContext: { data: { region: 'sa' } } };
    expect(yaml).toBe(variantYaml('edge-lima-web', { upstream: upstream(1), ...spec }));

    // It warns before a repository that it uses is removed or pointed elsewhere.
    const problemsOf = async (body: ObjectChange) => (await api.call('POST /objects/plan', { body })).problems;
    const warning = (words: string) => [{ severity: 'warning', message: expect.stringContaining(words) }];
    const elsewhere = repositoryYaml('lima', remotes.lima, { tier: 'edge', region: 'sa' }, '/other');
    expect(await problemsOf({ remove: ['Repository/blueprints'] })).toMatchObject(warning('2 variants use blueprints'));
    expect(await problemsOf({ yaml: elsewhere })).toMatchObject(warning('1 variant uses lima'));
    expect(await problemsOf({ yaml: site('lima', { tier: 'edge', region: 'pe' }) })).toEqual([]);
  });

  it("previews a Secret's text masked, as a review shows it", async () => {
    const secret = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  password: hunter-two\n';
    pushFolder(blueprints, 'login', filesFromTexts({ ...WEB, 'secret.yaml': secret }), 'login/v1');
    await api.call('POST /repositories/:name/refresh', { params: { name: 'blueprints' } });
    const yaml = variantYaml('login', {
      upstream: { ...upstream(1), package: 'login' },
      downstream: { repo: 'pune', package: 'login' },
    });
    const { files } = await api.call('POST /objects/preview', { body: { yaml, variant: 'login' } });
    const masked = files.find(({ path }) => path === 'secret.yaml')?.after?.masked;
    expect(masked).toContain('password:');
    expect(masked).not.toContain('hunter-two');
  });

  it('follows labels, deletes nothing by mistake, and outlasts a repository that cannot be read', async () => {
    await apply(api, edge());
    await api.publish(await targetOf(api, 'edge-oslo-web'));
    // It follows the labels of repositories.
    await apply(api, site('pune', { tier: 'edge', region: 'in' }));
    await expect.poll(() => drafts(remotes.pune), { timeout: 20_000 }).toEqual(['web/packagevariant-1']);

    // It deletes nothing through a mistake, an unconfirmed edit or a push to the control repository.
    const before = git(remotes.oslo, 'for-each-ref');
    await expect(apply(api, edge('repository.labels.zone'))).rejects.toMatchObject(refusal(400, 'bad-objects', 'zone'));
    await expect(apply(api, site('oslo', { tier: 'core' }))).rejects.toMatchObject(
      refusal(409, 'unconfirmed-deletions', 'oslo/web'),
    );
    for (const text of ['spec: [', edge().replace('tier: edge', 'tier: none'), edge()]) {
      pushFolder(control, 'sets', filesFromTexts({ 'edge.yaml': text }));
      expect(await reconcile(api)).toHaveLength(text === edge() ? 3 : 0);
    }
    expect(git(remotes.oslo, 'for-each-ref')).toBe(before);

    // It fails only the variants of a repository that cannot be read.
    await apply(api, repositoryYaml('gone', `${bareRepository()}/missing`, { tier: 'edge', region: 'eu' }));
    const unready = (await reconcile(api)).filter(({ ready }) => ready.status !== 'True');
    expect(unready).toMatchObject([{ name: 'edge-gone-web', ready: { reason: 'RepositoryUnreachable' } }]);

    // It keeps a confirmed deletion until it can be carried out.
    const change = { remove: ['PackageVariantSet/edge'] };
    const { deletions } = await api.call('POST /objects/plan', { body: change });
    await api.call('POST /objects', { body: { ...change, confirmDeletions: deletions } });
    expect([drafts(remotes.lima), drafts(remotes.pune)]).toEqual([[], []]);
    expect((await api.revision('oslo.web.main')).lifecycle).toBe('DeletionProposed');
    expect((await api.call('GET /deletions')).items).toEqual([
      { repo: 'gone', package: 'web', error: expect.any(String) },
    ]);
  });
});

describe('two replicas on one control repository', () => {
  let sites: string;
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const shops = (revision: number, template: Value = {}) =>
    setYaml('shops', {
      upstream: upstream(revision),
      targets: [{ repositories: [{ name: 'sites', packageNames: names }], template }],
    });
  const commitsOn = (draft: string) => Number(git(sites, 'rev-list', '--count', `main..drafts/${draft}`));
  let other: Server;

  beforeEach(async () => {
    sites = await api.register('sites', { deployment: true });
    // It never polls, so it is behind until a request makes it look.
    other = await start(3600);
  });
  afterEach(() => other.stop());

  it('write each draft once, and the one that is behind does not undo the work of the other', async () => {
    // Both are asked at the same moment.
    for (const revision of [1, 2]) {
      await Promise.all([api, other.api].map((client) => apply(client, shops(revision))));
      const [first, second] = await Promise.all([api, other.api].map(reconcile));
      expect(first).toEqual(second);
      expect(first?.map(({ ready }) => ready.status)).toEqual(names.map(() => 'True'));
      expect(drafts(sites)).toEqual(names.map((name) => `${name}/packagevariant-1`));
      expect(drafts(sites).map(commitsOn)).toEqual(names.map(() => revision));
    }

    await api.publish(await targetOf(api, 'shops-sites-a'));
    await apply(api, shops(3));
    await reconcile(api);
    const written = git(sites, 'for-each-ref');

    // It now sees drafts at v3, and still believes that the set asks for v2.
    await other.api.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });
    const standing = async () =>
      (await other.api.call('GET /variants')).items.map(({ upstream, ready }) => [upstream.revision, ready.status]);
    await expect.poll(standing, { timeout: 20_000 }).toEqual(names.map(() => [3, 'True']));
    expect(git(sites, 'for-each-ref')).toBe(written);
  });

  it('refuse the second of two edits to the same version of an object', async () => {
    const { objects } = await apply(api, configMapYaml('shared', { by: 'nobody' }));
    expect(objects).toEqual([{ key: 'ConfigMap/shared', action: 'create', version: null }]);
    const { version } = await api.call('GET /objects/:kind/:name', { params: { kind: 'ConfigMap', name: 'shared' } });
    const edits = [api, other.api].map((client, by) =>
      client.call('POST /objects', {
        body: { yaml: configMapYaml('shared', { by: `${by}` }), versions: { 'ConfigMap/shared': version } },
      }),
    );
    expect((await Promise.allSettled(edits)).filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: refusal(409, 'stale-version') },
    ]);
  });

  it('agree on an upstream that is a moving branch', async () => {
    const spec = {
      upstream: { repo: 'blueprints', package: 'web', workspaceName: 'main' },
      downstream: { repo: 'sites', package: 'tracker' },
    };
    await apply(api, variantYaml('tracker', spec));
    await Promise.all([api, other.api].map(reconcile));
    pushFolder(blueprints, 'web', withReplicas(8));
    expect((await api.files(await targetOf(api, 'tracker')))['deployment.yaml']).toContain('replicas: 8');

    await other.api.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });
    const readiness = async () => (await other.api.call('GET /variants/:name', { params: { name: 'tracker' } })).ready;
    await expect.poll(readiness, { timeout: 20_000 }).toMatchObject({ status: 'True' });
    expect(commitsOn('tracker/packagevariant-1')).toBe(2);
  });

  it('finish the work of one that crashed', async () => {
    await apply(other.api, shops(3, { packageContext: { data: { region: 'west' } } }));
    await other.stop('SIGKILL');
    await reconcile(api);
    const open = drafts(sites);
    expect(open.map((draft) => draft[0])).toEqual(names);
    for (const draft of open)
      expect(git(sites, 'show', `drafts/${draft}:${draft[0]}/package-context.yaml`)).toContain('region: west');
  });
});
