import { pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { catchUp } from '../../revisions/merges/catch-up';
import { approve, discard } from '../../revisions/review/lifecycle';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../../testing/harness';
import { groupConflicts } from '../../views/fleet/conflict-groups';
import { openAtSites } from '../../views/fleet/examine';
import { summariseByVersion } from '../../views/fleet/summary';
import { undoableRollouts } from '../past-rollouts';
import { planRollBack } from '../roll-back/plan';
import { rollBack } from '../roll-back/roll-back';
import { listing, Sites, setYaml, variantAt } from '../sites.test.support';
import type { JobRequest } from './actions';

async function rolledOut(...names: string[]): Promise<Sites> {
  const sites = await Sites.open(setYaml(listing(...names)));
  await sites.rollOut();
  await sites.publishAll();
  return sites;
}

async function undoingTheRollout(sites: Sites): Promise<JobRequest> {
  const [rollout] = await undoableRollouts(sites.veranda.deps, await sites.reconciled());
  expect(rollout).toMatchObject({ label: 'web v2', sites: rollout?.sites.map(() => ({ before: 'web v1' })) });
  const revisions = rollout!.sites.map(({ variant, revision }) => ({ variant, ...intentOf(revision) }));
  return { action: 'rollback', revisions };
}

describe('rolling back a rollout', () => {
  it('keeps hotfixes and later edits, ends on the earlier blueprint, and happens once', async () => {
    const sites = await rolledOut('north', 'south');
    const { veranda, remote } = sites;
    const edit = await veranda.create('sites/north/edit', { type: 'copy', from: 'sites.north.main' });
    await veranda.publish(await veranda.replace(edit, 'settings.yaml', 'owner: nobody', 'owner: edited'));
    pushEdit(remote, 'south/settings.yaml', 'limit: small', 'limit: hotfix');
    const request = await undoingTheRollout(sites);

    const proposed = ['north', 'south'].map((it) => `done: Proposed to undo ${it} v2, from web v2 back to web v1`);
    expect(await sites.run(request)).toEqual(proposed);
    expect(await sites.run(request)).toEqual(proposed);
    expect(sites.openBranches()).toEqual(['proposed/north/undo-v2', 'proposed/south/undo-v2']);
    expect(summariseByVersion(await sites.reconciled())).toMatchObject([{ proposed: 2, proposedRollBacks: 2 }]);
    await sites.step('approve');
    expect([sites.deployed('north'), sites.deployed('south')]).toEqual(['good small edited', 'good hotfix nobody']);
    expect((await sites.reconciled()).map(({ wanted }) => wanted?.label)).toEqual(['web v1', 'web v1']);

    expect(await sites.run(request)).toEqual(['done: Already undone by north v4', 'done: Already undone by south v3']);
    const { name: variant, published } = await sites.status('south');
    expect(await sites.run({ action: 'rollback', revisions: [{ variant, ...intentOf(published!) }] })).toEqual([
      expect.stringMatching(/^failed: south v3 is itself a roll back/),
    ]);
    expect(await undoableRollouts(veranda.deps, await sites.reconciled())).toEqual([]);
    expect(sites.openBranches()).toEqual([]);

    expect(await sites.rollOut()).toEqual(['done: Drafted', 'done: Drafted']);
    await sites.publishAll();
    expect(sites.deployed('south')).toBe('bad hotfix nobody');
  });

  it('leaves nothing for a later change to publish when it is rejected or discarded', async () => {
    const sites = await rolledOut('north', 'south');
    const { deps } = sites.veranda;
    await sites.run(await undoingTheRollout(sites));
    await discard(deps, intentOf((await sites.status('south')).target!));
    await sites.step('reject');

    const target = `{ ${listing('north', 'south')}, template: { packageContext: { data: { tier: large } } } }`;
    const yaml = setYaml(target).replace('revision: 1, workspaceName: first', 'revision: 2, workspaceName: second');
    expect((await sites.reconciled()).map(({ wanted, target }) => [wanted?.label, target?.label])).toEqual([
      ['web v2', 'north v2'],
      ['web v2', 'south v2'],
    ]);
    await deps.variants.apply({ yaml }, AUTHOR);
    await sites.publishAll();
    expect((await sites.reconciled()).map(({ published }) => published?.label)).toEqual(['north v3', 'south v3']);
    expect([sites.deployed('north'), sites.deployed('south')]).toEqual(['bad small nobody', 'bad small nobody']);

    await sites.run(await undoingTheRollout(sites));
    expect(sites.openBranches()).toEqual(['proposed/north/undo-v2', 'proposed/south/undo-v2']);
  });

  it('is followed by another replica if the one that published it stopped at once', async () => {
    const sites = await rolledOut('north');
    const { deps, controlUrl } = sites.veranda;
    await deps.variants.close();
    const proposal = await rollBack(deps, { id: 'sites.north.packagevariant-1', actor: AUTHOR });
    await approve(deps, intentOf(proposal, APPROVER));

    const replica = await startHarness({ controlUrl });
    const [status] = await replica.deps.variants.refresh();
    expect([status?.wanted?.label, status?.target?.label, status?.ready.status]).toEqual([
      'web v1',
      'north v3',
      'True',
    ]);
    expect(sites.openBranches()).toEqual([]);
  });

  it('cannot be brought up to date once the site has moved on', async () => {
    const sites = await rolledOut('north');
    const { veranda } = sites;
    const third = await veranda.create('blueprints/web/third', { type: 'copy', from: sites.update.id });
    const mended = await veranda.publish(await veranda.replace(third, 'settings.yaml', 'image: bad', 'image: mended'));
    const upgrade = await veranda.create('sites/north/up', {
      type: 'upgrade',
      from: 'sites.north.main',
      to: mended.id,
    });
    const proposal = await rollBack(veranda.deps, { id: 'sites.north.packagevariant-1', actor: AUTHOR });
    await veranda.publish(upgrade);
    await expect(catchUp(veranda.deps, intentOf(proposal))).rejects.toThrow(
      'goes back to web/v1, but the branch has moved to web/v3',
    );
  });

  it('is named by a draft that overrides it when that is brought up to date', async () => {
    const sites = await rolledOut('north');
    const { veranda } = sites;
    const third = await veranda.create('blueprints/web/third', { type: 'copy', from: sites.update.id });
    const later = await veranda.publish(await veranda.replace(third, 'settings.yaml', 'limit: small', 'limit: large'));
    const upgrade = await veranda.create('sites/north/up', { type: 'upgrade', from: 'sites.north.main', to: later.id });
    await sites.run(await undoingTheRollout(sites));
    await sites.step('approve');
    const { revision, note } = await catchUp(veranda.deps, intentOf(upgrade));
    expect(note).toBe("The draft's move to web/v3 replaces the branch's move to web/v1.");
    expect((await revision.history())[0]?.message).toContain(note);
  });

  it('asks once where later changes clash with it', async () => {
    const sites = await rolledOut('north', 'south');
    for (const site of ['north', 'south']) pushEdit(sites.remote, `${site}/settings.yaml`, 'image: bad', 'image: fix');
    expect((await sites.run(await undoingTheRollout(sites)))[0]).toMatch(/^done: Drafted to undo .* with 1 conflict$/);

    const { groups } = await groupConflicts(sites.veranda.deps, openAtSites(await sites.reconciled()));
    expect(groups.map(({ kind, sites }) => [kind, sites.length])).toEqual([['roll-back', 2]]);
    const decisions = [{ signature: groups[0]!.conflict.signature, resolution: { take: 'local' } as const }];
    await sites.run({ action: 'resolve', variants: ['north', 'south'].map(variantAt), decisions });
    await sites.publishAll();
    expect([sites.deployed('north'), (await sites.status('north')).wanted?.label]).toEqual([
      'fix small nobody',
      'web v1',
    ]);
  });

  it('gives up an unpublished rollout, holds off a new one, and is refused once the site has moved on', async () => {
    const sites = await rolledOut('north');
    const { veranda } = sites;
    const third = await veranda.create('blueprints/web/third', { type: 'copy', from: sites.update.id });
    const mended = await veranda.publish(await veranda.replace(third, 'settings.yaml', 'image: bad', 'image: mended'));
    await sites.rollOut(mended);
    const { givesUp } = await planRollBack(veranda.deps, 'sites.north.packagevariant-2', 'only');
    expect(givesUp?.label).toBe('web v3');
    await sites.run(await undoingTheRollout(sites));
    expect(await sites.rollOut(mended)).toEqual([expect.stringMatching(/^failed: The roll back .* is open/)]);
    await sites.step('approve');
    expect([(await sites.status('north')).wanted?.label, sites.openBranches()]).toEqual(['web v1', []]);

    for (const upstream of [sites.update, mended]) {
      await sites.rollOut(upstream);
      await sites.publishAll();
    }
    expect(sites.deployed('north')).toBe('mended small nobody');
    const earlier = await veranda.revision('sites.north.packagevariant-3');
    const revisions = [{ variant: variantAt('north'), ...intentOf(earlier) }];
    expect(await sites.run({ action: 'rollback', revisions })).toEqual([
      'failed: It has moved on to web v3. Roll that back first.',
    ]);
  });
});
