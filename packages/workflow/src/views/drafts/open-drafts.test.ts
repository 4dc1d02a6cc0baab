import { bareRepository, Checkout, git } from '@veranda/testing';
import { expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { listing, SETTINGS, Sites, setYaml } from '../../rollouts/sites.test.support';
import { AUTHOR, type Harness, startHarness } from '../../testing/harness';
import { groupChanges } from '../fleet/change-groups';
import { groupConflicts } from '../fleet/conflict-groups';
import { type DraftFilter, openDrafts, withCheckResults } from './open-drafts';

const named = (revisions: readonly Revision[]) => revisions.map(({ id, stored }) => ({ id, version: stored.version }));
const ids = (members: readonly { revision: Revision }[]) => members.map(({ revision }) => revision.id);
const open = ({ deps }: Harness, filter: DraftFilter = {}) => openDrafts(deps.catalog, filter, () => true);
const run = async (veranda: Harness, ...request: Parameters<Harness['runJob']>) =>
  (await veranda.runJob(...request)).items.map(({ state, message }) => `${state}: ${message}`);

function push(url: string, files: Record<string, string>) {
  const checkout = new Checkout(url);
  checkout.commit(files);
  checkout.push();
}

/** Two repositories, each with the kpt package `web` and the package `.`, and a draft `bump` of all four. */
async function start() {
  const veranda = await startHarness();
  const remotes = { north: bareRepository(), south: bareRepository() };
  const Kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';
  for (const [name, url] of Object.entries(remotes)) {
    push(url, { 'web/Kptfile': Kptfile, 'web/map.yaml': SETTINGS, 'app/map.yaml': SETTINGS });
    await veranda.register(name, { url });
    const bumped = SETTINGS.replace('good', 'new');
    const copy = (place: string, from: string) => veranda.create(`${name}/${place}/bump`, { type: 'copy', from });
    await veranda.save(await copy('web', `${name}.web.main`), { 'map.yaml': bumped });
    await veranda.save(await copy('.', `${name}.main`), { 'app/map.yaml': bumped });
  }
  return { veranda, remotes };
}

it('groups the changes of drafts that have no variant, of those that are asked for and may be read', async () => {
  const { veranda } = await start();
  const other = await veranda.create('south/web/other', { type: 'copy', from: 'south.web.main' });
  await veranda.save(other, { 'map.yaml': 'a: [' });
  const { candidates } = await withCheckResults(veranda.deps, await open(veranda), Number.POSITIVE_INFINITY);
  const { groups } = await groupChanges(veranda.deps, candidates);
  expect(groups.map(({ sites, renders, id, usual }) => [ids(sites), renders, id === usual])).toEqual([
    [['south.web.other'], false, true],
    [['north.bump', 'south.bump'], true, false],
    [['north.web.bump', 'south.web.bump'], true, true],
  ]);
  const seen = await openDrafts(veranda.deps.catalog, { workspace: 'bump' }, (name) => name === 'south');
  expect(seen.map(({ id }) => id)).toEqual(['south.bump', 'south.web.bump']);
});

it('keeps apart the same edit where it reaches other targets', async () => {
  const veranda = await startHarness();
  const overlay = { 'base/kustomization.yaml': 'resources: [map.yaml]\n', 'base/map.yaml': SETTINGS };
  for (const [name, environment] of Object.entries({ east: 'dev', north: 'dev', west: 'production' })) {
    const url = bareRepository();
    push(url, { ...overlay, [`${environment}/kustomization.yaml`]: 'resources: [../base]\n' });
    await veranda.register(name, { url });
    const draft = await veranda.create(`${name}/./bump`, { type: 'copy', from: `${name}.main` });
    await veranda.save(draft, { 'base/map.yaml': SETTINGS.replace('good', 'new') });
  }
  const { groups } = await groupChanges(
    veranda.deps,
    (await open(veranda)).map((revision) => ({ revision })),
  );
  expect(groups.map(({ sites }) => ids(sites))).toEqual([['west.bump'], ['east.bump', 'north.bump']]);
});

it('brings stale proposals up to date, and resolves their identical conflicts by one decision', async () => {
  const { veranda, remotes } = await start();
  await veranda.runJob({ action: 'propose', revisions: named(await open(veranda)) }, AUTHOR);
  const hotfix = SETTINGS.replace('good', 'hotfix');
  push(remotes.north, { 'web/map.yaml': hotfix, 'app/map.yaml': hotfix });
  push(remotes.south, { 'web/map.yaml': hotfix });
  const request = { action: 'catch-up', revisions: named(await open(veranda)) } as const;
  const conflicted = 'done: Brought up to date, with 1 conflict';
  expect(await run(veranda, request)).toEqual([conflicted, conflicted, 'done: Up to date already', conflicted]);
  expect(new Set(await run(veranda, request))).toEqual(new Set(['done: Up to date already']));

  const drafts = await open(veranda, { lifecycle: 'Draft' });
  const { groups } = await groupConflicts(
    veranda.deps,
    drafts.map((revision) => ({ revision })),
  );
  expect(groups.map(({ sites }) => ids(sites))).toEqual([['north.bump', 'north.web.bump', 'south.web.bump']]);
  const decisions = groups.map(({ conflict }) => ({
    signature: conflict.signature,
    resolution: { take: 'local' as const },
  }));
  expect(await veranda.runJob({ action: 'resolve', revisions: named(drafts), decisions })).toMatchObject({
    title: 'Resolve 1 conflict in 3 drafts',
    done: 3,
  });

  await veranda.runJob({ action: 'propose', revisions: named(await open(veranda, { lifecycle: 'Draft' })) }, AUTHOR);
  expect(await veranda.runJob({ action: 'approve', revisions: named(await open(veranda)) })).toMatchObject({
    title: 'Approve 4 revisions',
    done: 4,
  });
  for (const url of Object.values(remotes))
    expect(
      git(url, 'grep', '-h', 'image:', 'main')
        .split(/\s*\n\s*/)
        .map((line) => line.trim()),
    ).toEqual(['image: new', 'image: new']);
});

it('discards only the versions that were seen, and nothing more when it runs again', async () => {
  const { veranda, remotes } = await start();
  await veranda.runJob({ action: 'propose', revisions: named(await open(veranda, { repository: 'north' })) }, AUTHOR);
  const request = { action: 'discard', revisions: named(await open(veranda)) } as const;
  await veranda.save(await veranda.revision('south.web.bump'), { NOTES: 'More work\n' });
  const refused = expect.stringMatching(/^failed: Site team changed web \(bump\)/);
  expect(await run(veranda, request)).toEqual([...Array(3).fill('done: Discarded'), refused]);
  const again = await veranda.runJob(request);
  expect(again.items.map(({ message }) => message).slice(0, 3)).toEqual(Array(3).fill('Already gone'));
  expect(again.items[3]).toMatchObject({ state: 'failed', revision: 'south.web.bump' });
  expect((await open(veranda)).map(({ id }) => id)).toEqual(['south.web.bump']);
  expect(git(remotes.north, 'branch', '--list', '*bump')).toBe('');
});

it('says that a variant makes its draft again, and leaves that new one alone', async () => {
  const sites = await Sites.open(setYaml(listing('north')));
  await sites.rollOut();
  const draft = (await sites.status('north')).target as Revision;
  const edited = await sites.veranda.replace(draft, 'settings.yaml', 'nobody', 'me');
  const request = { action: 'discard', revisions: named([edited]) } as const;
  expect(await sites.run(request)).toEqual(['done: Discarded. The variant all-sites-north will make a new draft']);
  const remade = (await sites.status('north')).target as Revision;
  expect((await sites.veranda.texts(remade))['settings.yaml']).toMatch(/image: bad.*owner: nobody/s);
  expect(await sites.run(request)).toEqual([expect.stringMatching(/^done: Already gone/)]);
  expect(named(await open(sites.veranda))).toEqual(named([remade]));
});
