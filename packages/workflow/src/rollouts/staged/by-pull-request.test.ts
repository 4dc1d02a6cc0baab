import { Checkout, type HostDouble, type Protection, startGitHubDouble } from '@veranda/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { Hosted, optionsFor, settings } from '../../pull-requests/hosted.test.support';
import { APPROVER, AUTHOR } from '../../testing/harness';
import type { PublishedState } from './advance';
import { Staged } from './staging.test.support';

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

/** A kpt package and a folder of the package `.`, proposed in one pull request, and approved as two stages. */
async function open(protection: Protection, health: (revision: Revision) => PublishedState) {
  const options = { ...optionsFor(host), health: (it: Revision) => ({ state: health(it), message: '' }) };
  const hosted = await Hosted.open(host, protection, options);
  const drafts = [await hosted.draft('web'), await hosted.draft('.')];
  const revisions = drafts.map(({ id, stored }) => ({ id, version: stored.version }));
  await hosted.veranda.runJob({ action: 'propose', revisions }, AUTHOR);
  const [web, app] = (await Promise.all(drafts.map((it) => hosted.now(it)))) as [Revision, Revision];
  const stages = [
    ['canary', [web]],
    ['rest', [app]],
  ] as const;
  const rollout = await Staged.approve(hosted.veranda, stages, { rollBackOnFailure: true });
  const images = () => ['web', 'app'].map((folder) => hosted.valuesAt('main', folder).split(' ')[0]).join(' ');
  const review = async (revision: Revision) => {
    await hosted.remote.approve((await hosted.requestOf(await hosted.now(revision))).number);
    await hosted.veranda.refresh();
  };
  return { hosted, rollout, web, app, images, review };
}

it('gives each stage a pull request of its own, and waits for the host', async () => {
  const { hosted, rollout, web, app, images, review } = await open({ reviews: 1 }, () => 'healthy');
  await rollout.comesTo(/canary waits for the pull requests of 1 site/);
  expect((await rollout.sites()).web).toMatch(/^merging Pull request 2 waits for .*review/);
  await review(app);
  expect(images()).toBe('old old');
  const { branch } = await hosted.requestOf(app);
  expect(await hosted.remote.statuses(hosted.git('rev-parse', branch))).toMatchObject([
    { state: 'failure', description: expect.stringContaining('It waits for the stage rest') },
  ]);

  await review(web);
  await rollout.comesTo(/^succeeded/);
  expect(images()).toBe('new new');
});

it.each(['pause', 'abort'] as const)('merges nothing after %s, though the host then agrees', async (command) => {
  const { rollout, web, images, review } = await open({ reviews: 1 }, () => 'syncing');
  await rollout.comesTo(/canary waits for the pull requests/);
  await rollout.give(command);
  await review(web);
  expect(images()).toBe('old old');
  if (command === 'abort') return;
  await rollout.give('continue');
  await rollout.comesTo(/canary waits for r\/web to be synced/);
  expect(images()).toBe('new old');
});

it('merges nothing after an abort that was reverted with git', async () => {
  const { hosted, rollout, web, images, review } = await open({ reviews: 1 }, () => 'syncing');
  await rollout.comesTo(/canary waits for the pull requests/);
  await hosted.veranda.refresh();
  const colleague = new Checkout(hosted.veranda.controlUrl).switchTo('veranda-records');
  await rollout.give('abort');
  await hosted.veranda.refresh();
  colleague.git('fetch', '--quiet');
  colleague.git('reset', '--quiet', '--soft', 'origin/veranda-records');
  colleague.commit({});
  colleague.push();
  await review(web);
  expect(images()).toBe('old old');
});

it('stops if the pull request of a stage is closed', async () => {
  const { hosted, rollout, web } = await open({ reviews: 1 }, () => 'healthy');
  await rollout.comesTo(/canary waits for the pull requests/);
  await hosted.remote.close((await hosted.requestOf(web)).number);
  await hosted.veranda.refresh();
  await rollout.comesTo(/^stopped: In the stage canary, 1 site did not get the change/);
});

it('rolls back a stage that was merged on the host a moment before', async () => {
  const { hosted, rollout, web, images } = await open({ reviews: 1 }, () => 'syncing');
  await rollout.comesTo(/canary waits for the pull requests/);
  await hosted.remote.mergeAsPerson((await hosted.requestOf(web)).number, 'squash');
  await hosted.remote.protect('main', {});
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolled-back: Rolled back at 1 site/);
  expect(images()).toBe('old old');
});

it('takes back an approval that waits for the host when its approver loses the role', async () => {
  const { hosted, rollout, web, images, review } = await open({ reviews: 1 }, () => 'healthy');
  await rollout.comesTo(/canary waits for the pull requests/);
  hosted.veranda.dismissed.add(APPROVER.email);
  await rollout.comesTo(/^stopped: The approval/);
  await review(web);
  expect(images()).toBe('old old');
});

it('rolls back by pull request too', async () => {
  const { hosted, rollout, images } = await open({}, ({ isPlain }) => (isPlain ? 'failed' : 'healthy'));
  await rollout.comesTo(/^rolled-back: Rolled back at 2 sites/);
  expect(images()).toBe('old old');
  expect((await hosted.remote.pullRequests()).map(({ state }) => state)).toEqual(['merged', 'merged', 'merged']);
});

it('says that a roll back waits for the host, and makes it again if the branch moves under it', async () => {
  const hosted = await Hosted.open(host, {}, optionsFor(host));
  const rollout = await Staged.approve(hosted.veranda, [
    ['all', [await hosted.propose(hosted.draft('.'))], { gate: 'manual' }],
  ]);
  await rollout.comesTo(/waits for someone/);
  await hosted.remote.protect('main', { reviews: 1 });
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolling-back: The roll back waits for the pull requests of 1 site/);
  const undo = async () => (await rollout.record()).stages[0]?.sites[0]?.undo;
  const first = (await hosted.now({ id: (await undo())! })).stored.version;

  hosted.git(
    'update-ref',
    'refs/heads/main',
    await hosted.remote.commit('other', { 'app/other.yaml': settings('other') }),
  );
  await hosted.veranda.refresh();
  await expect
    .poll(async () => (await rollout.standing()) && (await rollout.record()).jobs, { timeout: 100_000 })
    .toBe(3);
  await rollout.comesTo(/The roll back waits for the pull requests/);
  const again = await hosted.now({ id: (await undo())! });
  expect(again.stored.version).not.toBe(first);
  await hosted.remote.approve((await hosted.requestOf(again)).number);
  await hosted.veranda.refresh();
  await rollout.comesTo(/^rolled-back/);
  expect(hosted.valuesAt('main', 'app')).toBe('old small');
});
