import { type Files, filesFromTexts, readKptfile, sameFile, textOf, withTexts } from '@veranda/krm';
import { GitCache, KubeClient } from '@veranda/store';
import {
  APPROVER,
  AUTHOR,
  draft,
  KPTFILE,
  move,
  outcome,
  packageWith,
  publish,
  summary,
  writeTo,
} from '@veranda/store/testing/actions';
import { describePackageStore } from '@veranda/store/testing/contract';
import { bareRepository, scratchFolder } from '@veranda/testing';
import { type Behaviour, hasPorchCluster, PORCH_1_5_3, PorchCluster } from '@veranda/testing/porch';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { PorchApi } from './porch-api';
import { PorchStore } from './porch-store';

const PATIENTLY = { timeout: 60_000 };
const BROKEN = `${KPTFILE}pipeline:\n  mutators:\n  - image: example.com/missing:v1\n`;

describe.skipIf(!hasPorchCluster())('with a Porch double behind a real API server', () => {
  let cluster: PorchCluster;
  const closers: (() => unknown)[] = [];
  beforeAll(async () => {
    cluster = await PorchCluster.start();
  });
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));
  afterAll(() => cluster?.stop());

  async function open(behaviour: Partial<Behaviour> = {}) {
    const tenant = await cluster.tenant({ recordsRender: false, ...behaviour });
    await tenant.addRepository('sites');
    const client = new KubeClient({ files: [tenant.kubeconfig], context: 'test' }, 60_000);
    const porch = new PorchApi(client, tenant.namespace, 60_000);
    const git = new GitCache(scratchFolder());
    const store = new PorchStore({
      porch,
      repository: { name: 'sites', url: tenant.gitUrl('sites'), branch: 'main', directory: '' },
      journal: git.openControl({ url: bareRepository(), branch: 'journal' }),
      cache: scratchFolder(),
      track: async (earlier, { sent, stored }) =>
        sameFile(sent.get('notes.txt'), stored.get('notes.txt'))
          ? [...earlier]
          : [{ file: 'notes.txt', resource: null, path: [], change: 'changed' }],
      conceal: async (words) => words,
    });
    closers.push(() => Promise.all([store.close(), porch.revisions.close(), client.close(), git.close()]));
    return { tenant, store, porch };
  }

  const key = (name: string, workspace: string) => ({ package: name, workspace });
  const edit = (name: string) => ({ type: 'edit', edit: { sourceRef: { name } } });

  describePackageStore('Porch with its DB cache', async () => (await open()).store);
  describePackageStore('Porch v1.5.3', async () => (await open(PORCH_1_5_3)).store);
  describePackageStore(
    'Porch v4.0.0, with its CR cache',
    async () => (await open({ version: 'v4.0.0', cache: 'cr' })).store,
  );

  describe('the Porch store', () => {
    it('lists what other clients made without fetching a file, and follows them past an expired watch', async () => {
      const { tenant, store } = await open();
      const gated = `${KPTFILE}info:\n  readinessGates:\n  - conditionType: Reviewed\n`;
      const first = await tenant.publish(await tenant.create('sites/a/web/one'), { Kptfile: gated });
      await tenant.publish(await tenant.create('sites/b/web/one'));
      tenant.requests.length = 0;
      const listed = (await store.list()).find((it) => it.package === 'a/web' && it.revision === 1)!;
      expect(readKptfile(listed.kptfile).kptfile.info?.readinessGates).toEqual([{ conditionType: 'Reviewed' }]);
      expect(listed.updatedBy.name).toBe('admin');
      expect(tenant.requests.filter((request) => request.includes('packagerevisionresources'))).toEqual([]);

      const second = await tenant.create('sites/a/web/two', edit(first));
      await expect.poll(() => summary(store), PATIENTLY).toContain('a/web two 0 Draft');
      tenant.expireWatches();
      await tenant.porch('DELETE', `packagerevisions/${second}`);
      await expect.poll(() => summary(store), PATIENTLY).not.toContain('a/web two 0 Draft');
    });

    it('looks again at a package whose event came before its change', async () => {
      const { tenant, store, porch } = await open(PORCH_1_5_3);
      await draft(store, 'web', 'first');
      const list = porch.revisions.listOf('sites')!;
      const object = (await tenant.porch('GET', 'packagerevisions/sites.web.first')).body;
      await list.catchUp();
      list.confirm();
      await list.catchUp();
      expect(list.confirm()).toBe(false);
      list.hear({ type: 'MODIFIED', object: { ...object, metadata: { ...object.metadata, resourceVersion: 'next' } } });
      await list.catchUp();
      expect(list.confirm()).toBe(true);
    });

    it('finishes each kind of write although Porch cannot be read after it', async () => {
      const { tenant, store } = await open(PORCH_1_5_3);
      const thenUnreadable = async <T>(lastWrite: string, write: () => Promise<T>): Promise<T> => {
        let isWritten = false;
        tenant.behaviour.intercept = (request) => {
          if (isWritten) throw new Error('Porch is restarting');
          isWritten = request.startsWith(lastWrite);
        };
        const result = await write();
        const shown = await summary(store);
        await expect(store.refresh()).rejects.toThrow('Porch is restarting');
        tenant.behaviour.intercept = undefined;
        await store.refresh();
        expect((await summary(store)).filter((line) => !line.includes('main'))).toEqual(
          shown.filter((line) => !line.includes('main')),
        );
        return result;
      };
      const created = await thenUnreadable('update', () => draft(store, 'web', 'first'));
      const saved = await thenUnreadable('update', () =>
        store.save({ ...writeTo(created), files: packageWith('new') }),
      );
      tenant.behaviour.corrupt = (files) => ({ ...files, 'notes.txt': 'spoilt' });
      const proposed = await thenUnreadable('update', () => move(store, saved, 'Proposed'));
      expect(await store.differences(proposed)).toMatchObject([{ file: 'notes.txt' }]);
      const published = await thenUnreadable('update', () => move(store, proposed, 'Published'));
      expect(published).toMatchObject({ revision: 1, updatedBy: APPROVER });
      expect(await store.readFiles(published)).toEqual(packageWith('spoilt'));
      const doomed = await thenUnreadable('update', () => move(store, published, 'DeletionProposed'));
      await thenUnreadable('delete', () => store.remove(writeTo(doomed)));
      expect(await summary(store)).toEqual(['web main -1 Published']);
    });

    it.each([{}, PORCH_1_5_3])('asks for nothing when it probes, as %j', async (behaviour) => {
      const { tenant, store, porch } = await open(behaviour);
      await draft(store, 'web', 'first');
      await porch.revisions.probe();
      const probe = tenant.requests.findLast((request) => request.includes('metadata.name'))!;
      expect(await tenant.porch('GET', probe.replace('list ', ''))).toMatchObject({ status: 200, body: { items: [] } });
    });

    it('begins a clone as a blank if Porch cannot render its upstream', async () => {
      const { tenant, store } = await open(PORCH_1_5_3);
      tenant.behaviour.functions['example.com/missing:v1'] = (files) => files;
      const { lock: upstream } = await publish(store, 'web', 'first', filesFromTexts({ Kptfile: BROKEN }));
      tenant.behaviour.functions = {};
      const origin = { type: 'clone', upstream } as const;
      await store.create({ key: key('copy', 'one'), files: packageWith(''), origin, actor: AUTHOR });
      expect((await tenant.porch('GET', 'packagerevisions/sites.copy.one')).body.spec.tasks).toMatchObject([
        { type: 'init' },
      ]);
    });

    it('takes a replayed watch for no news', async () => {
      const { tenant, store } = await open();
      await publish(store, 'web', 'first');
      const [before, listener] = [await store.list(), vi.fn()];
      store.watch(listener);
      tenant.requests.length = 0;
      tenant.expireWatches();
      await expect
        .poll(() => tenant.requests, PATIENTLY)
        .toContain('list packagerevisions?fieldSelector=spec.repository%3Dsites');
      await store.refresh();
      expect(await store.list()).toBe(before);
      expect(listener).not.toHaveBeenCalled();
    });

    it('knows what a draft of another client began from, by its task', async () => {
      const { tenant, store } = await open();
      const first = await tenant.publish(await tenant.create('sites/web/one'));
      await tenant.propose(await tenant.create('sites/web/slow', edit(first)));
      expect(await store.baseline(key('web', 'slow'))).toMatchObject({ stale: false });
      await tenant.publish(await tenant.create('sites/web/quick', edit(first)), { 'notes.txt': 'quick' });
      // The watch may not have told yet: approving asks Porch.
      const slow = (await store.list()).find((it) => it.workspace === 'slow')!;
      expect(await outcome(move(store, slow, 'Published'))).toBe('stale-draft');
    });

    it('keeps the versions of other clients that were opened, and says so of those that were not', async () => {
      const { tenant, store } = await open();
      const name = await tenant.create('sites/web/one');
      const versions: string[] = [];
      for (const text of ['opened', 'missed', 'current']) {
        await tenant.push(name, { 'notes.txt': text });
        await store.refresh();
        versions.push((await store.list())[0]!.version);
        if (text === 'opened') await store.readFiles(key('web', 'one'));
      }
      const [opened, missed, current] = versions;
      expect((await store.history(key('web', 'one'))).map((step) => step.version)).toEqual([current, opened]);
      expect(textOf((await store.readFiles(key('web', 'one'), opened)).get('notes.txt'))).toBe('opened');
      expect(await outcome(store.readFiles(key('web', 'one'), missed))).toBe('no-such-version');
    });

    it('reads a 500 as a stale version when another client wins the race', async () => {
      const { tenant, store } = await open({ cache: 'cr' });
      const created = await draft(store, 'web', 'first');
      const push = PorchApi.prototype.push;
      vi.spyOn(PorchApi.prototype, 'push').mockImplementationOnce(async function (this: PorchApi, ...args) {
        await tenant.push('sites.web.first', { 'notes.txt': 'theirs' });
        return push.apply(this, args);
      });
      expect(await outcome(store.save({ ...writeTo(created), files: packageWith('mine') }))).toBe('stale-version');
      expect(await store.readFiles(created)).toEqual(packageWith('theirs'));
    });

    it("keeps files that are named like an object's own properties", async () => {
      const { store } = await open(PORCH_1_5_3);
      const odd = (notes: string) =>
        withTexts(packageWith(notes), [
          ['__proto__', 'a'],
          ['constructor', 'b'],
        ]);
      const created = await draft(store, 'web', 'first', odd('first'));
      expect(await store.readFiles(await store.save({ ...writeTo(created), files: odd('next') }))).toEqual(odd('next'));
    });

    it('answers with the files as Porch rewrote them', async () => {
      const { store } = await open();
      const text = 'apiVersion:   v1\nkind: ConfigMap\nmetadata:\n    name: a\n';
      const created = await draft(store, 'web', 'first', filesFromTexts({ Kptfile: KPTFILE, 'a.yaml': text }));
      const stored = textOf((await store.readFiles(created)).get('a.yaml'));
      expect(stored).toBe('apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n');
    });

    it('saves a draft whose render fails in Porch, whoever began it, and records why it failed', async () => {
      const { tenant, store } = await open();
      await tenant.create('sites/theirs/one');
      await draft(store, 'ours', 'one');
      for (const revision of await store.list()) {
        const saved = await store.save({ ...writeTo(revision), files: filesFromTexts({ Kptfile: BROKEN }) });
        expect(tenant.files(`sites.${revision.package}.one`)).toEqual({ Kptfile: BROKEN });
        expect((await store.history(saved))[0]?.renderFailure).toContain('example.com/missing:v1');
        await expect(move(store, saved, 'Proposed')).rejects.toThrow(/Porch refused this: .*example.com\/missing/s);
      }
      expect(await summary(store)).toEqual(['ours one 0 Draft', 'theirs one 0 Draft']);
    });

    it('leaves nothing behind when Porch refuses the files of a new draft', async () => {
      const { tenant, store } = await open({ version: 'v4.0.0' });
      await expect(draft(store, 'web', 'one', filesFromTexts({ Kptfile: BROKEN }))).rejects.toThrow('NOT been pushed');
      await expect(draft(store, 'web', 'one', withTexts(packageWith(''), [['a.yaml', 'a: [']]))).rejects.toThrow(
        'a.yaml',
      );
      expect(await store.list()).toEqual([]);
      expect((await tenant.porch('GET', 'packagerevisions')).body.items).toEqual([]);
    });

    it('refuses binaries, symlinks and more than 6 MiB before it sends anything', async () => {
      const { tenant, store } = await open();
      const create = (files: Files) =>
        store.create({ key: key('web', 'one'), files, origin: { type: 'init' }, actor: AUTHOR });
      const plus = (content: string | Uint8Array, mode: 'regular' | 'symlink' = 'regular') =>
        new Map(packageWith('')).set('extra', { content, mode });
      await expect(create(plus(Uint8Array.of(0, 255)))).rejects.toThrow('extra is binary');
      await expect(create(plus('notes.txt', 'symlink'))).rejects.toThrow('extra is a symlink');
      // Each line break takes two bytes in JSON.
      expect(await outcome(create(plus('\n'.repeat(3.1 * 1024 * 1024))))).toBe('porch-too-large');
      expect(tenant.requests).toEqual([]);
    });

    it('passes on why Porch keeps a revision that another was cloned from', async () => {
      const { tenant, store } = await open();
      const published = await publish(store, 'web', 'first');
      await tenant.create('sites/copy/one', {
        type: 'clone',
        clone: { upstreamRef: { upstreamRef: { name: 'sites.web.first' } } },
      });
      const doomed = await move(store, published, 'DeletionProposed');
      await expect(store.remove(writeTo(doomed))).rejects.toThrow('the upstream of sites.copy.one');
    });
  });

  describe('the double', () => {
    it('has the status codes and the traps of Porch', async () => {
      const { tenant } = await open({ cache: 'cr' });
      await tenant.addRepository('moved', { annotations: { 'porch.kpt.dev/v1alpha2-migration': 'true' } });
      const status = async (...request: Parameters<typeof tenant.porch>) => (await tenant.porch(...request)).status;
      const post = (spec: object, query = '') =>
        status('POST', `packagerevisions${query}`, {
          spec: { repository: 'sites', packageName: 'web', workspaceName: 'one', ...spec },
        });
      const [revision, resources] = ['packagerevisions/sites.web.one', 'packagerevisionresources/sites.web.one'];
      const to = (lifecycle: string, path = revision) => status('PATCH', path, { spec: { lifecycle } });

      expect([
        await post({ repository: '' }),
        await post({ repository: 'none' }),
        await post({ repository: 'moved' }),
      ]).toEqual([400, 404, 410]);
      expect([await post({ workspaceName: 'A' }), await post({ lifecycle: 'Proposed' })]).toEqual([422, 422]);
      expect([await post({}, '?dryRun=All'), await status('GET', revision), await post({})]).toEqual([201, 200, 500]);
      expect(await status('PATCH', revision, { metadata: { resourceVersion: 'old' } })).toBe(500);
      expect(await status('PUT', resources, { spec: { resources: { Kptfile: KPTFILE } } })).toBe(500);
      expect(await status('PATCH', resources, { spec: { resources: { big: 'x'.repeat(6 * 1024 * 1024) } } })).toBe(413);
      expect([await to('Proposed', `${revision}/approval`), await to('Proposed'), await to('Published')]).toEqual([
        422, 200, 422,
      ]);
      expect([await status('PATCH', resources, {}), await to('Published', `${revision}/approval`)]).toEqual([500, 200]);
      expect([await status('DELETE', revision), await status('PATCH', revision, { spec: { tasks: [] } })]).toEqual([
        403, 422,
      ]);
      expect(await status('GET', 'packagerevisions?fieldSelector=spec.colour=red')).toBe(400);
      expect([await status('GET', 'packages/sites.web'), await status('DELETE', 'packages/sites.web')]).toEqual([
        200, 405,
      ]);
      expect(await status('GET', 'packagerevisionresources?watch=true')).toBe(405);
      const { body: list } = await tenant.porch('GET', 'packagerevisions?limit=1');
      expect([list.items.length, list.metadata]).toEqual([2, {}]);

      let release = () => {};
      tenant.behaviour.delay = new Promise<void>((resolve) => (release = resolve));
      const rivals = [to('DeletionProposed'), to('DeletionProposed')];
      expect(await Promise.race(rivals)).toBe(409);
      release();
      expect((await Promise.all(rivals)).sort()).toEqual([200, 409]);
      const { body: doomed } = await tenant.porch('GET', revision);
      expect(doomed.metadata.resourceVersion).toBe(list.items[0].metadata.resourceVersion);
    });
  });
});
