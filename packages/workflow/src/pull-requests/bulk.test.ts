import { bareRepository, git, type HostDouble, type Protection, pushEdit, startGitHubDouble } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Revision } from '../catalog/revision';
import { approve, reject } from '../revisions/review/lifecycle';
import { listing, Sites, setYaml, variantAt } from '../rollouts/sites.test.support';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../testing/harness';
import { optionsFor } from './hosted.test.support';

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

const NAMES = ['north', 'south', 'west'];

/** Three sites have published v1 and have drafts of v2, when their branch is protected. */
async function openSites(protection: Protection) {
  const remote = await host.createRepository();
  const sites = await Sites.open(
    setYaml(listing(...NAMES)),
    optionsFor(host),
    { url: remote.url, credential: 'host' },
    remote.folder,
  );
  await remote.protect('main', protection);
  await sites.rollOut();
  const named = async (...names: string[]) =>
    Promise.all(
      names.map(async (name) => {
        const { id, stored } = (await sites.status(name)).target as Revision;
        return { variant: variantAt(name), id, version: stored.version };
      }),
    );
  return { remote, sites, named, images: () => NAMES.map((name) => sites.deployed(name).split(' ')[0]) };
}

describe('a bulk action on a protected branch', () => {
  it('makes one pull request, which is merged once all in it is approved and the host agrees', async () => {
    const { remote, sites, named, images } = await openSites({ reviews: 1 });
    expect(await sites.step('propose')).toEqual(NAMES.map(() => 'done: Proposed in pull request 1'));
    expect(await remote.pullRequests()).toMatchObject([
      { title: 'Publish 3 packages', body: expect.stringContaining('3 targets changed in the same way') },
    ]);
    await sites.step('reject');
    await sites.step('propose');
    expect(await sites.step('approve')).toEqual(
      NAMES.map(() => expect.stringMatching(/^done: Approved; pull request 1 waits for .*review/)),
    );

    await remote.approve(1);
    await sites.veranda.refresh();
    expect(images()).toEqual(['bad', 'bad', 'bad']);
    expect(git(remote.folder, 'tag', '--points-at', 'main').split('\n')).toEqual(NAMES.map((name) => `${name}/v2`));

    expect(await sites.run({ action: 'rollback', revisions: await named(...NAMES) })).toEqual(
      NAMES.map(() => 'done: Proposed in pull request 2'),
    );
    await remote.mergeAsPerson(2, 'squash');
    await sites.veranda.refresh();
    expect(images()).toEqual(['good', 'good', 'good']);
    expect((await sites.status('north')).wanted?.stored.revision).toBe(1);
    expect(sites.veranda.logged).toEqual([]);
  });

  it('closes the pull request of discarded proposals, and merges none that was approved on the way', async () => {
    const { remote, sites, named, images } = await openSites({ reviews: 1 });
    await sites.step('propose');
    await sites.step('approve');
    const revisions = await named(...NAMES);
    await remote.approve(1);
    expect(await sites.run({ action: 'discard', revisions })).toEqual(
      NAMES.map(() => expect.stringMatching(/^done: Discarded/)),
    );
    expect(await remote.pullRequests()).toMatchObject([{ state: 'closed' }]);
    expect(images()).toEqual(['good', 'good', 'good']);
  });

  it('publishes a canary by itself, and never a site that was rejected or not approved', async () => {
    const { remote, sites, named, images } = await openSites({});
    await sites.step('propose');
    const canary = await named('north');
    expect(await sites.run({ action: 'approve', revisions: canary })).toEqual(['done: Published as v2']);
    expect(images()).toEqual(['bad', 'good', 'good']);

    const [{ head }] = await remote.pullRequests();
    pushEdit(remote.folder, 'west/settings.yaml', 'limit: small', 'limit: pushed', head);
    const stale = [...canary, ...(await named('west'))];
    expect(await sites.run({ action: 'approve', revisions: stale })).toEqual([
      'done: Published as v2',
      expect.stringMatching(/^failed: .*Look at it again/),
    ]);

    const [south, west] = await named('south', 'west');
    expect((await sites.veranda.texts(await sites.veranda.revision(west.id)))['settings.yaml']).toContain('pushed');
    const waiting = await approve(sites.veranda.deps, { ...south, actor: APPROVER });
    expect((await sites.veranda.deps.publisher.stateOf(waiting))?.waitsFor).toEqual([
      'the approval of 1 other revision in it',
    ]);
    await reject(sites.veranda.deps, { ...west, actor: APPROVER });
    expect(images()).toEqual(['bad', 'bad', 'good']);
    expect((await remote.pullRequests()).map(({ state }) => state)).toEqual(['merged', 'merged']);
  });

  it('removes sites, and their variants only once that is merged', async () => {
    const { remote, sites } = await openSites({ reviews: 1 });
    const { veranda } = sites;
    const revisions = () =>
      Promise.all(['north', 'south'].map(async (name) => intentOf(await veranda.revision(`sites.${name}.main`))));
    await sites.run({ action: 'remove', revisions: await revisions() }, AUTHOR);
    await sites.run({ action: 'approve-removal', revisions: await revisions() });
    expect([await sites.reconciled(), await remote.pullRequests()].map(({ length }) => length)).toEqual([3, 1]);

    await remote.mergeAsPerson(1);
    await veranda.refresh();
    expect((await sites.reconciled()).map(({ name }) => name)).toEqual([variantAt('west')]);
    expect(git(remote.folder, 'ls-tree', '--name-only', 'main')).toBe('west');
    expect(git(remote.folder, 'branch', '--format=%(refname:short)').split('\n')).toEqual([
      expect.stringContaining('drafts/west/'),
      'main',
    ]);
  });
});

describe('a protected control repository', () => {
  it('takes a change by pull request: at once if the host allows, and otherwise when it is merged', async () => {
    const control = await host.createRepository();
    await control.commit('main', { 'README.md': 'Settings\n' });
    await control.protect('main');
    const veranda = await startHarness({ ...optionsFor(host), controlUrl: control.url, controlCredential: 'host' });
    await veranda.register('first');
    expect(await control.pullRequests()).toMatchObject([{ title: 'Register first', state: 'merged' }]);

    await control.protect('main', { reviews: 1 });
    const url = bareRepository();
    await expect(veranda.register('second', { url })).rejects.toMatchObject({
      kind: 'pending',
      details: { pullRequest: { number: 2 } },
    });
    await expect(veranda.register('second', { url })).rejects.toThrow('asked for such a change already');
    await control.mergeAsPerson(2, 'squash');
    await veranda.refresh();
    expect(veranda.deps.catalog.repositories.map(({ settings }) => settings.name)).toEqual(['first', 'second']);
  });
});
