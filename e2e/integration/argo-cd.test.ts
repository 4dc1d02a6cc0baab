import { pathToFileURL } from 'node:url';
import {
  cloneValue,
  filesFromTexts,
  identityOf,
  mapAt,
  parseYaml,
  splitApiVersion,
  stringAt,
  stringifyYaml,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { builtResources } from '@veranda/render';
import {
  type ApiServer,
  type ApplicationSource,
  type ArgoCd,
  bareRepository,
  Checkout,
  git,
  hasArgoCd,
  hasProgram,
  pushFolder,
  readFromApiServer,
  sendToApiServer,
  startApiServer,
  startArgoCd,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  APPLICATIONS,
  applicationSets,
  BROKEN_APPLICATIONS,
  BROKEN_SETS,
  CLUSTERS,
  type SetCase,
  SOURCES,
} from '../../packages/targets/src/argo/cases.test.support';
import {
  byLabel,
  filesOf,
  openRepository,
  outputOf,
  resourcesOf,
  type Written,
} from '../../packages/targets/src/declared/repository.test.support';
import {
  CASES,
  configMap,
  localConfig,
  textsFor,
} from '../../packages/workflow/src/checks/gitops/packages.test.support';
import { connectionSchema } from '../../packages/workflow/src/clusters/connection';
import { propose } from '../../packages/workflow/src/revisions/review/lifecycle';
import { Staged, type StageOf } from '../../packages/workflow/src/rollouts/staged/staging.test.support';
import { intentOf, startHarness } from '../../packages/workflow/src/testing/harness';
import { Server } from '../support/server';

describe.skipIf(!hasProgram('etcd', 'kube-apiserver') || !hasArgoCd())('a real Argo CD', () => {
  let cluster: ApiServer;
  let argoCd: ArgoCd;
  let server: Server;
  let remote: string;

  beforeAll(async () => {
    [cluster, server] = await Promise.all([startApiServer(), Server.start({ demo: true })]);
    argoCd = await startArgoCd(cluster);
    remote = await server.api.register('sites', { deployment: true });
  });
  afterAll(async () => {
    await Promise.all([argoCd?.stop(), server?.stop()]);
    await cluster?.stop();
  });

  const manifestsOf = async (id: string) => {
    const { text, failure } = await server.api.call('GET /revisions/:id/manifests', { params: { id } });
    expect(failure).toBeNull();
    return parseYaml(text).parts.map(({ document }) => document.value);
  };
  const labelsOf = (resources: readonly { kind: string; name: string }[] = []) =>
    resources.map(({ kind, name }) => `${kind}/${name}`).sort();

  /** What an Application has applied, or why it has not. */
  async function outcomeOf(name: string) {
    const { sync, resources, conditions, operationState } = await argoCd.settled(name);
    const isSynced = sync?.status === 'Synced' && operationState?.phase === 'Succeeded';
    return isSynced ? labelsOf(resources) : (conditions?.[0]?.message ?? operationState?.message);
  }

  async function sync(name: string, source: ApplicationSource) {
    await argoCd.addApplication(name, { namespace: name, ...source });
    return outcomeOf(name);
  }

  async function liveObject(resource: Value | undefined) {
    const { kind, namespace, name } = identityOf(resource);
    const { group, version } = splitApiVersion(stringAt(resource, 'apiVersion') ?? '');
    const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
    const path = [group ? `/apis/${group}` : '/api', version, namespace && `namespaces/${namespace}`, plural, name];
    return JSON.parse(await readFromApiServer(cluster, path.filter(Boolean).join('/')));
  }

  it('syncs every package of the demo, with exactly the resources of Manifests', async () => {
    const { api } = server;
    const { items: repositories } = await api.call('GET /repositories');
    const packagesIn = async (repository: string) =>
      (await api.call('GET /revisions', { query: { repository, limit: 500 } })).items;
    // The demo deploys neither its last blueprint nor the newer revisions of the others.
    const blueprints = (await packagesIn('demo-blueprints')).filter(({ latest }) => latest);
    for (const { id, package: name } of blueprints)
      await api.publish(await api.create(`demo-sites/latest-${name}/first`, { type: 'clone', from: id }));
    expect(blueprints).toHaveLength(4);

    const sites = [...(await packagesIn('demo-sites')), ...(await packagesIn('demo-stores'))].filter(
      ({ latest }) => latest,
    );
    expect(sites).toHaveLength(37);
    const syncSite = async ({ id, repository, package: path }: (typeof sites)[number]) => {
      const manifests = await manifestsOf(id);
      const { url = '' } = repositories.find(({ name }) => name === repository) ?? {};
      const namespace = manifests.map((it) => identityOf(it).namespace).find(Boolean);
      const applied = await sync(path.replace('/', '-'), { remote: url, path, namespace });
      expect(applied, path).toEqual(labelsOf(manifests.map(identityOf)));
      for (const resource of manifests) expect(await liveObject(resource)).toMatchObject(resource as object);
    };
    await Promise.all(sites.map(syncSite));
  });

  it('departs from Manifests in just those packages of which the check says so', async () => {
    const { api } = server;
    const drafts = [];
    for (const one of CASES) {
      // A save refuses a `*` in a name, which Windows could not check out.
      const texts = Object.entries(textsFor(one)).map(([path, text]) => [path.replaceAll('*', ''), text]);
      const draft = await api.create(`sites/${one.name}/first`);
      drafts.push(await api.save(draft, { 'README.md': null, ...Object.fromEntries(texts) }));
    }
    // Argo CD checks out one commit of a repository at a time, so all drafts go into one.
    const checkout = new Checkout(remote);
    for (const { name } of CASES) checkout.git('checkout', `origin/drafts/${name}/first`, '--', name);
    checkout.git('push', '--quiet', 'origin', `${checkout.commit({})}:refs/heads/cases`);

    const judge = async ({ id, package: name }: (typeof drafts)[number]) => {
      const { gitOps } = await api.call('GET /revisions/:id/manifests', { params: { id } });
      const applied = await sync(name, { remote, path: name, branch: 'cases' });
      const shown = labelsOf((await manifestsOf(id)).map(identityOf));
      if (gitOps?.tools.some((tool) => tool.name === 'Argo CD' && tool.blocks))
        expect.soft(applied, name).not.toEqual(shown);
      else expect.soft(applied, name).toEqual(shown);
    };
    await Promise.all(drafts.map(judge));
  });

  it('prunes the local config of a package without marks, and follows later edits', async () => {
    const { api } = server;
    pushFolder(remote, 'old/web', filesFromTexts(textsFor({ files: { 'notes.yaml': localConfig('notes') } })));
    expect(await sync('old', { remote, path: 'old/web' })).toEqual([
      'ConfigMap/kptfile.kpt.dev',
      'ConfigMap/notes',
      'ConfigMap/web',
    ]);

    await api.call('POST /repositories/:name/refresh', { params: { name: 'sites' } });
    const publish = async (workspace: string, files: Record<string, string>) => {
      await api.publish(
        await api.create(`sites/old/web/${workspace}`, { type: 'copy', from: 'sites.old.web.main' }),
        files,
      );
      await argoCd.refresh('old');
      return outcomeOf('old');
    };
    expect(await publish('marked', {})).toEqual(['ConfigMap/web']);
    expect(await publish('edited', { 'notes.yaml': configMap('notes'), 'db/db.yaml': configMap('db') })).toEqual([
      'ConfigMap/db',
      'ConfigMap/notes',
      'ConfigMap/web',
    ]);

    await api.publish(await api.create('sites/old/other/first'), { 'other.yaml': configMap('other') });
    expect(await sync('both', { remote, path: 'old', directory: { recurse: true } })).toEqual(
      ['db', 'notes', 'other', 'web'].map((name) => `ConfigMap/${name}`),
    );
  });

  it('is called synced only while it has what the branch holds, and failed with the cause', async () => {
    const checkout = new Checkout(bareRepository());
    const files = (name: string, value: string) => ({
      [`stores/${name}/Kptfile`]: `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`,
      [`stores/${name}/map.yaml`]: `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  ${value}: a\n`,
    });
    const names = ['live', 'pinned', 'unread'];
    checkout.commit(Object.assign({}, ...names.map((name) => files(name, 'old'))));
    checkout.git('tag', '--annotate', '--message=First', 'v1');
    checkout.push('--follow-tags');
    const { remote } = checkout;
    const veranda = await startHarness({
      clusters: [connectionSchema.parse({ name: 'edge', context: 'test', kubeconfig: cluster.kubeconfig })],
    });
    await veranda.register('r', { url: remote, deployment: true });
    // Applications that create one namespace at once may fail for that.
    await sendToApiServer(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: 'store' } });
    await argoCd.addApplication('store-live', { remote, path: 'stores/live', branch: 'HEAD', namespace: 'store' });
    await argoCd.addApplication('store-pinned', { remote, path: 'stores/pinned', branch: 'v1', namespace: 'store' });
    await argoCd.addApplication('store-all', { remote, path: 'stores', namespace: 'store' });
    const statuses = async () => {
      const repository = await veranda.deps.catalog.repository('r');
      const found = await Promise.all(names.map((name) => veranda.deps.sync.of(repository, `stores/${name}`)));
      return found.map((all) => all.map(({ sync, health, message }) => `${sync} ${health} ${message}`.trim()).join());
    };
    const comeTo = (...expected: RegExp[]) =>
      expect.poll(statuses, { timeout: 100_000 }).toEqual(expected.map((it) => expect.stringMatching(it)));
    const push = async (changes: Record<string, string>) => {
      checkout.commit(changes);
      checkout.push();
      await veranda.refresh();
    };
    const UNREAD = /^unknown unknown It deploys nothing from this package.*recurse/;
    await comeTo(/^synced healthy$/, /^synced healthy$/, UNREAD);

    // Argo CD has not looked, and so still says Synced and Healthy of all three.
    await push({ ...files('live', 'new'), ...files('pinned', 'new') });
    await comeTo(/^out-of-sync unknown The branch has changed/, /^pinned unknown/, UNREAD);
    await argoCd.refresh('store-live');
    await comeTo(/^synced healthy$/, /^pinned/, UNREAD);

    await push({ ...files('live', 'newer'), 'stores/live/bad.yaml': files('bad', 'no key')['stores/bad/map.yaml']! });
    await argoCd.refresh('store-live');
    await comeTo(/^failed degraded .*ConfigMap "bad" is invalid/, /^pinned/, UNREAD);
  });

  it('lets a rollout pass its canary, stop at a degraded Deployment, and roll back', async () => {
    const names = ['canary', 'broad', 'rest'];
    const deployment = (name: string, tag: string) => ({
      [`${name}/web.yaml`]: stringifyYaml({
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name, namespace: 'staged' },
        spec: {
          replicas: 1,
          selector: { matchLabels: { name } },
          template: {
            metadata: { labels: { name } },
            spec: { containers: [{ name, image: `example.com/web:1.${tag}.0` }] },
          },
        },
      }),
    });
    const checkout = new Checkout(bareRepository());
    // The canary is a kpt package, and the others are folders of the package `.`.
    const kptfile = { 'canary/Kptfile': 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: canary\n' };
    checkout.commit(Object.assign(kptfile, ...names.map((name) => deployment(name, '1'))));
    checkout.push();
    const { remote } = checkout;
    const veranda = await startHarness({
      clusters: [connectionSchema.parse({ name: 'edge', context: 'test', kubeconfig: cluster.kubeconfig })],
    });
    await veranda.register('r', { url: remote, deployment: true });
    await sendToApiServer(cluster, 'POST', '/api/v1/namespaces', { metadata: { name: 'staged' } });
    for (const name of names)
      await argoCd.addApplication(`staged-${name}`, { remote, path: name, namespace: 'staged' });

    const pathOf = (name: string) => `/apis/apps/v1/namespaces/staged/deployments/${name}`;
    const live = async (name: string) => JSON.parse(await readFromApiServer(cluster, pathOf(name)));
    const tagOf = async (name: string) => (await live(name)).spec.template.spec.containers[0].image.at(-3);
    /** Has Argo CD apply the branch, and then plays the Deployment's controller. */
    const deploy = async (name: string, tag: string, conditions: object[] = []) => {
      await argoCd.refresh(`staged-${name}`);
      await expect.poll(() => tagOf(name).catch(() => ''), { timeout: 100_000 }).toBe(tag);
      const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
      const status = { observedGeneration: (await live(name)).metadata.generation, ...counts, conditions };
      await sendToApiServer(cluster, 'PATCH', `${pathOf(name)}/status`, { status });
    };
    await Promise.all(names.map((name) => deploy(name, '1')));
    const stages: StageOf[] = [];
    for (const name of names) {
      const [place, from] = name === 'canary' ? [name, 'r.canary.main'] : ['.', 'r.main'];
      const draft = await veranda.create(`r/${place}/new-${name}`, { type: 'copy', from });
      const files = deployment(name, '2');
      const saved = await veranda.save(draft, draft.isPlain ? files : { 'web.yaml': files['canary/web.yaml']! });
      stages.push([name, [await propose(veranda.deps, intentOf(saved))]]);
    }
    const rollout = await Staged.approve(veranda, stages, { rollBackOnFailure: true });

    // Argo CD still says Synced and Healthy, of the commit before.
    await rollout.comesTo(/canary waits for r\/canary to be synced and healthy/);
    const { sync, catalog, survey, reader } = veranda.deps;
    const inGrid = async () => {
      const [view, { targets }] = [
        await sync.viewOf(catalog.find('r')!, 'done'),
        await survey.of(catalog.find('r')!, reader, false),
      ];
      return targets.map(({ target }) => `${target.name} ${view.ofTarget(target).map((it) => it.sync)}`).sort();
    };
    await expect.poll(inGrid, { timeout: 100_000 }).toEqual(['broad synced', 'canary out-of-sync', 'rest synced']);
    await deploy('canary', '2');
    await rollout.comesTo(/broad waits for r\/broad to be synced and healthy/);
    await deploy('broad', '2', [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }]);
    await rollout.comesTo(/^rolled-back: Rolled back at 2 sites/);
    expect((await rollout.record()).events.map(({ text }) => text)).toContain(
      'In the stage broad, 1 site failed: r/broad. It is being rolled back.',
    );
    expect((await rollout.sites()).broad).toBe('rolled-back Application argocd/staged-broad in edge: It is degraded.');

    await Promise.all(names.map((name) => deploy(name, '1')));
    expect((await live('rest')).metadata.generation).toBe(1);
    expect(git(remote, 'log', '--format=%s', 'main', '--', 'rest').split('\n')).toHaveLength(1);
  });

  describe('beside the targets of a repository', () => {
    let repoURL: string;
    let secrets: ValueMap[];

    const argoObject = (kind: string, name: string, spec: ValueMap) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind,
      metadata: { name, namespace: 'argocd' },
      spec,
    });
    const specWith = (written: readonly ValueMap[]): ValueMap => {
      const sources = written.map((source) => ({ repoURL, targetRevision: 'main', ...source }));
      const destination = { server: cluster.url, namespace: 'shop' };
      return { project: 'default', destination, ...(sources.length > 1 ? { sources } : { source: sources[0] ?? {} }) };
    };
    const open = (more: Written) =>
      openRepository(filesOf({ ...SOURCES, ...appOfApps(), ...more }), { urls: [repoURL] });
    const child = { path: 'base', kustomize: { nameSuffix: '-{{ .Values.site }}' } };
    const appOfApps = (): Written => ({
      'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
      'apps/templates/child.yaml': argoObject('Application', 'child', specWith([child])),
    });

    /** Without the mark by which Argo CD tracks a resource. */
    async function printedFor(application: ValueMap) {
      const objects = builtResources(await argoCd.manifestsOf(application)).map((it) => cloneValue(it));
      for (const object of objects) {
        const [metadata = {}, annotations = {}] = [mapAt(object, 'metadata'), mapAt(object, 'metadata', 'annotations')];
        delete annotations['argocd.argoproj.io/tracking-id'];
        if (Object.keys(annotations).length === 0) delete metadata.annotations;
      }
      return byLabel(objects);
    }

    beforeAll(async () => {
      const sources = bareRepository();
      repoURL = pathToFileURL(sources).href;
      pushFolder(sources, '', filesOf({ ...SOURCES, ...appOfApps() }));
      secrets = Object.entries(CLUSTERS).map(([name, labels], at) => ({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: `cluster-${at}`, labels: { ...labels, 'argocd.argoproj.io/secret-type': 'cluster' } },
        stringData: { name, server: `${cluster.url}/${at}` },
      }));
      for (const secret of secrets) await sendToApiServer(cluster, 'POST', '/api/v1/namespaces/argocd/secrets', secret);
      const own = await readFromApiServer(cluster, '/api/v1/namespaces/argocd/secrets/cluster');
      secrets.push(JSON.parse(own));
    });

    it.each(Object.entries(APPLICATIONS))('prints the same manifests for %s', async (name, sources) => {
      const application = argoObject('Application', name, specWith(sources));
      const index = await open({ 'argo/app.yaml': application });
      const { deployments } = await index.declared();
      const [target = ''] = [...deployments].find(([, all]) => all.some((it) => it.name === name)) ?? [];
      expect(await resourcesOf(index, target)).toEqual(await printedFor(application));
    });

    it('prints the same manifests for an app of apps and for its child', async () => {
      const parent = argoObject('Application', 'parent', specWith([{ path: 'apps', helm: { values: 'site: eu' } }]));
      const [index, printed] = [await open({ 'argo/app.yaml': parent }), await printedFor(parent)];
      expect(await resourcesOf(index, 'argo#Application/parent')).toEqual(printed);
      expect(await resourcesOf(index, 'argo#Application/parent#Application/child')).toEqual(
        await printedFor(printed['Application/child'] ?? {}),
      );
    });

    it.each(Object.entries(BROKEN_APPLICATIONS))('fails too for %s', async (name, [source, word]) => {
      const application = argoObject('Application', name, specWith([source]));
      await expect(argoCd.manifestsOf(application)).rejects.toThrow(word);
      const output = await outputOf(await open({ 'argo/app.yaml': application }), `argo#Application/${name}`);
      expect(output).toMatchObject({ status: 'failed', reason: expect.stringContaining(word) });
    });

    function setOf({ generators, name, shows, spec }: SetCase) {
      const template = {
        metadata: { name, annotations: Object.fromEntries(shows.map((text, at) => [`shown-${at}`, text])) },
        spec: specWith([{ path: 'base', kustomize: { namePrefix: 'set-' } }]),
      };
      return argoObject('ApplicationSet', 'set', { generators: [...generators], template, ...spec });
    }

    it.each(Object.entries(BROKEN_SETS))('refuses too %s', async (_title, [written, theirs, ours]) => {
      await expect(argoCd.generate(setOf(written))).rejects.toThrow(theirs);
      const output = await outputOf(await open({ 'argo/set.yaml': setOf(written) }), 'argo#ApplicationSet/set');
      expect(output).toMatchObject({ status: 'failed', reason: expect.stringMatching(ours) });
    });

    it.each(Object.keys(applicationSets('')))('generates the same Applications from %s', async (title) => {
      const set = setOf(applicationSets(repoURL)[title] as SetCase);
      const { targets } = await (await open({ 'argo/set.yaml': [set, ...secrets] })).declared();
      const essence = (applications: readonly (Value | undefined)[]) =>
        Object.fromEntries(
          applications.map((it) => {
            const { name, labels, annotations } = mapAt(it, 'metadata') ?? {};
            return [name, { labels, annotations, spec: mapAt(it, 'spec') }];
          }),
        );
      const generated = await argoCd.generate(set);
      expect(generated).not.toEqual([]);
      const own = targets.filter(({ declaration }) => declaration?.by.name === 'argo');
      expect(essence(own.map(({ declaration }) => declaration?.object))).toEqual(essence(generated));
    });
  });
});
