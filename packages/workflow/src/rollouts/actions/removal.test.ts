import { git, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { proposeDeletion } from '../../revisions/review/lifecycle';
import { APPROVER, AUTHOR, intentOf } from '../../testing/harness';
import { approveDeletion } from '../../variants/approve-deletion';
import { summariseByVersion } from '../../views/fleet/summary';
import { planRemoval, proposedRemovals } from '../../views/removal-plan';
import { listing, Sites, setYaml, variantAt } from '../sites.test.support';
import type { RemovalRequest } from './removal';

async function request(sites: Sites, action: RemovalRequest['action'], ...names: string[]): Promise<RemovalRequest> {
  const branches = await Promise.all(names.map((name) => sites.veranda.revision(`sites.${name}.main`)));
  return { action, revisions: branches.map(({ id, stored }) => ({ id, version: stored.version })), message: 'Closed' };
}

const onBranch = ({ remote }: Sites) => git(remote, 'ls-tree', '--name-only', 'main').split('\n').filter(Boolean);
const setOf = async ({ veranda }: Sites) =>
  (await veranda.deps.variants.desired()).objects.get('PackageVariantSet/all')?.document.text;

describe('removing a site', () => {
  it('takes one decision and one commit, as the plan says, and the site can be added again', async () => {
    const yaml = setYaml(listing('north', 'south', 'west'));
    const sites = await Sites.open(yaml, { separateApprover: true });
    const { veranda, remote } = sites;
    await sites.rollOut();
    await sites.publishAll();
    await sites.rollOut(await veranda.revision('blueprints.web.first'));
    await veranda.create('sites/north/mine', { type: 'copy', from: 'sites.north.main' });
    await veranda.create('blueprints/copy/first', { type: 'clone', from: 'sites.north.packagevariant-2' });

    await sites.run(await request(sites, 'remove', 'north', 'south', 'west'), AUTHOR);
    const plan = await planRemoval(veranda.deps, { repo: 'sites', package: 'north' });
    expect(plan).toMatchObject({
      variant: { name: variantAt('north') },
      request: { actor: AUTHOR, message: 'Closed' },
      derived: [{ id: 'blueprints.copy.first' }],
    });
    expect(
      plan.drafts.map(({ revision, isDiscarded, authors }) => [revision.label, isDiscarded, authors]).sort(),
    ).toEqual([
      ['north (mine)', false, [AUTHOR]],
      ['north (packagevariant-3)', true, []],
    ]);

    const approval = await request(sites, 'approve-removal', 'north', 'south');
    expect((await sites.run(approval, AUTHOR))[0]).toMatch(/^failed: .*someone else must approve/);
    expect(await sites.run(await request(sites, 'reject-removal', 'west'))).toEqual(['done: Kept']);
    expect(await sites.reconciled()).toHaveLength(3);
    const before = git(remote, 'rev-parse', 'main');
    expect(await sites.run(approval)).toEqual(['done: Taken off the branch', 'done: Taken off the branch']);
    expect(await sites.run(approval)).toEqual(['done: Not on the branch', 'done: Not on the branch']);
    expect(git(remote, 'log', '--format=%s', `${before}..main`, '--', 'north')).toBe('Delete north');
    expect([onBranch(sites), git(remote, 'tag', '-l', 'north/*')]).toEqual([['west'], 'north/v1\nnorth/v2']);
    expect((await sites.reconciled()).map(({ name }) => name)).toEqual([variantAt('west')]);
    expect(await setOf(sites)).toContain('packageNames: [west]');
    expect(sites.openBranches()).toEqual(['drafts/north/mine', 'drafts/west/packagevariant-3']);

    await veranda.deps.variants.apply({ yaml }, AUTHOR);
    await sites.publishAll();
    expect([(await sites.status('north')).published?.label, sites.deployed('north')]).toEqual([
      'north v3',
      'good small nobody',
    ]);
    expect(sites.openBranches()).toEqual(['drafts/north/mine']);
  });

  it('leaves a selected site out of its set, and not for a version that has changed', async () => {
    const sites = await Sites.open(setYaml('repositorySelector: { matchLabels: { tier: edge } }'));
    await sites.run(await request(sites, 'remove', 'web'));
    expect(summariseByVersion(await sites.reconciled()).at(-1)).toMatchObject({ blocked: 1, proposedRemovals: 1 });
    const approval = await request(sites, 'approve-removal', 'web');
    pushEdit(sites.remote, 'web/settings.yaml', 'limit: small', 'limit: hotfix');
    expect((await sites.run(approval))[0]).toMatch(/^failed: .* after you read it/);
    expect(await sites.reconciled()).toHaveLength(1);

    await sites.run(await request(sites, 'approve-removal', 'web'));
    expect([await sites.reconciled(), onBranch(sites), sites.openBranches()]).toEqual([[], [], []]);
    expect(await setOf(sites)).toContain('veranda.dev/removed-variants');
  });

  it('is proposed once for each package when their set is deleted', async () => {
    const sites = await Sites.open(setYaml(listing('north')));
    const { deps } = sites.veranda;
    await sites.rollOut();
    await sites.publishAll();
    await deps.variants.apply({ remove: ['PackageVariantSet/all'], message: 'Sold' }, AUTHOR, ['sites/north']);
    const [address, ...others] = proposedRemovals(deps.catalog, () => true);
    expect([(await planRemoval(deps, address!)).request?.message, others]).toEqual([
      'Sold\nThe variant all-sites-north was deleted.',
      [],
    ]);
    await sites.run(await request(sites, 'approve-removal', 'north'));
    expect(onBranch(sites)).toEqual([]);
  });

  it('lets the deletion of each tag still be decided, without deploying any', async () => {
    const sites = await Sites.open(setYaml(listing('north')));
    const { veranda, remote } = sites;
    await sites.rollOut();
    await sites.publishAll();
    const tags = await Promise.all([2, 1].map((it) => veranda.revision(`sites.north.packagevariant-${it}`)));
    const marked = await Promise.all(tags.map((tag) => proposeDeletion(veranda.deps, intentOf(tag))));
    await sites.run(await request(sites, 'remove', 'north'));
    await sites.run(await request(sites, 'approve-removal', 'north'));
    const tip = git(remote, 'rev-parse', 'main');
    for (const tag of marked) await approveDeletion(veranda.deps, intentOf(tag, APPROVER));
    expect([git(remote, 'tag'), git(remote, 'rev-parse', 'main')]).toEqual(['', tip]);
  });
});
