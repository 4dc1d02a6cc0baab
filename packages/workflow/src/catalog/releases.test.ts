import { Checkout, pushEdit } from '@veranda/testing';
import { expect, it } from 'vitest';
import { startHarness } from '../testing/harness';
import { inbox } from '../views/inbox/inbox';
import { lineageOf } from '../views/lineage-graph';
import { searchContent } from '../views/search-content';
import { isOffBranch } from './releases';
import { findPackages } from './search';

const POD =
  'apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - image: web:1\n      name: app\n';
const all = () => true;

it('describes the branch through a hotfix, its tagging and the removal of the package', async () => {
  const veranda = await startHarness();
  const { deps } = veranda;
  await veranda.register('blueprints');
  const remote = await veranda.register('sites');
  const blueprint = await veranda.publish(await veranda.create('blueprints/web/first'), { 'pod.yaml': POD });
  const site = await veranda.publish(await veranda.create('sites/north/first', { type: 'clone', from: blueprint.id }));
  const described = async () => {
    await veranda.refresh();
    const query = { q: 'web', by: 'image', match: 'part', repository: 'sites' } as const;
    return {
      head: (await findPackages(deps.catalog, { repository: 'sites' }))[0]?.label,
      images: (await searchContent(deps, query, { sees: all, seesSecrets: all })).values.map(({ value }) => value),
      derived: (await lineageOf(deps, blueprint, all)).slice(1).map(({ label, offBranch }) => [label, offBranch]),
      inbox: (await inbox(deps, all)).map(({ kind, summary }) => `${kind}: ${summary}`),
    };
  };

  pushEdit(remote, 'north/pod.yaml', 'web:1', 'web:hotfix');
  expect(await described()).toEqual({
    head: 'north (main)',
    images: ['web:hotfix'],
    derived: [['north (main)', false]],
    inbox: ['untagged: Differs from north v1. Last changed by Tester'],
  });

  await veranda.publish(await veranda.create('sites/north/tag', { type: 'copy', from: site.id }));
  expect(await described()).toMatchObject({ head: 'north v2', images: ['web:hotfix'], inbox: [] });

  const next = await veranda.create('blueprints/web/second', { type: 'copy', from: blueprint.id });
  await veranda.publish(next, { 'notes.txt': 'New\n' });
  expect((await described()).inbox).toEqual(['upgrade: web v2 is out; this has web v1']);

  const checkout = new Checkout(remote);
  checkout.git('rm', '-r', 'north');
  checkout.commit({});
  checkout.push();
  expect(await described()).toEqual({ head: 'north v2', images: [], derived: [['north v2', true]], inbox: [] });
  expect(isOffBranch(site.siblings)).toBe(true);
});
