import { textOf, withTexts } from '@veranda/krm';
import { bareRepository, Checkout, git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { openConflictsOf } from '../../merging/conflicts';
import { catchUp } from '../../revisions/merges/catch-up';
import { resolveConflicts } from '../../revisions/merges/resolve';
import { approve, propose, reject } from '../../revisions/review/lifecycle';
import { APPROVER, AUTHOR, type HarnessOptions, intentOf, startHarness, submitterOf } from '../../testing/harness';
import { hasStopped } from '../../views/rollout';
import { listing, Sites, setYaml } from '../sites.test.support';
import type { PublishedState } from './advance';
import { continueRollout } from './approve-in-stages';
import { assignStages, candidatesOf } from './assign-stages';
import { versionOf } from './commands';
import { Staged } from './staging.test.support';

const NAMES = ['a', 'b', 'c', 'd'] as const;
const OTHER = { name: 'Release team', email: 'release@example.com' };
const map = (name: string, image: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  image: ${image}\n  limit: small\n`;

/** Four folders, each with a proposal that changes its image. They are kpt packages, or parts of the package `.`. */
async function open(kind: 'kpt' | 'plain' = 'kpt', more: HarnessOptions = {}) {
  const checkout = new Checkout(bareRepository());
  const kptfile = (name: string) => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`;
  const files = NAMES.flatMap((name) => [
    [`${name}/map.yaml`, map(name, 'old')],
    ...(kind === 'kpt' ? [[`${name}/Kptfile`, kptfile(name)]] : []),
  ]);
  checkout.commit(Object.fromEntries(files));
  checkout.push();
  const health: Record<string, PublishedState> = {};
  const options: HarnessOptions = {
    ...more,
    health: ({ stored }) => ({ state: health[stored.workspace.slice(-1)] ?? 'syncing', message: 'So it says.' }),
  };
  const veranda = await startHarness(options);
  await veranda.register('r', { url: checkout.remote, deployment: true });
  const proposals = NAMES.map(async (name) => {
    const [place, from, path] =
      kind === 'kpt' ? [name, `r.${name}.main`, 'map.yaml'] : ['.', 'r.main', `${name}/map.yaml`];
    const draft = await veranda.create(`r/${place}/new-${name}`, { type: 'copy', from });
    return propose(veranda.deps, intentOf(await veranda.save(draft, { [path]: map(name, 'new') })));
  });
  const [a, b, c, d] = (await Promise.all(proposals)) as [Revision, Revision, Revision, Revision];
  const images = () =>
    NAMES.map((name) => /image: (.*)/.exec(git(checkout.remote, 'show', `main:${name}/map.yaml`))?.[1]).join(' ');
  const push = async (changes: Record<string, string | null>) => {
    checkout.git('pull', '--quiet', '--ff-only', checkout.remote, 'main');
    checkout.commit(changes);
    checkout.push();
  };
  const replica = () => startHarness({ ...options, controlUrl: veranda.controlUrl });
  return { veranda, health, images, push, replica, a, b, c, d };
}

describe.each(['kpt', 'plain'] as const)('a rollout of %s packages', (kind) => {
  it('publishes each stage only after the gate before it', async () => {
    const { veranda, health, images, a, b, c, d } = await open(kind);
    const rollout = await Staged.approve(veranda, [
      ['canary', [a], { soakSeconds: 50 }],
      ['broad', [b, c], { gate: 'manual' }],
      ['rest', [d]],
    ]);
    await rollout.comesTo(/^running: The stage canary waits for r\/a to be synced and healthy/);
    await expect(rollout.give('continue')).rejects.toThrow(/waits for its sites to be healthy/);
    health.a = 'healthy';
    await rollout.comesTo(/must stay so/);
    veranda.clock.advance(49);
    await rollout.comesTo(/must stay so/);
    expect(images()).toBe('new old old old');

    veranda.clock.advance(1);
    await rollout.comesTo(/broad waits for someone/);
    expect(images()).toBe('new new new old');
    const press = { name: 'continue', version: versionOf(await rollout.record()) } as const;
    const presses = await Promise.allSettled([rollout.give(press), rollout.give(press)]);
    expect(presses.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    health.d = 'healthy';
    await rollout.comesTo(/^succeeded/);
    expect(images()).toBe('new new new new');
  });

  it('stops where a site fails, and rolls back what it has published, but no later edit', async () => {
    const { veranda, health, images, push, a, b, c, d } = await open(kind, { separateApprover: true });
    Object.assign(health, { a: 'healthy', b: 'healthy', c: 'failed' });
    const rollout = await Staged.approve(veranda, [
      ['canary', [a]],
      ['broad', [b, c]],
      ['rest', [d]],
    ]);
    await rollout.comesTo(/^stopped: In the stage broad, 1 site failed: r\/c\.$/);
    await expect.poll(() => rollout.sites()).toMatchObject({ c: 'failed So it says.', d: 'waiting' });
    await push({ 'a/map.yaml': map('a', 'new').replace('small', 'large') });

    await rollout.give('roll-back');
    await rollout.comesTo(/^rolled-back/);
    expect(images()).toBe('old old old old');
    expect(git(a.repository.settings.url, 'show', 'main:a/map.yaml')).toContain('limit: large');
    expect(await rollout.sites()).toMatchObject({ a: 'rolled-back', c: 'rolled-back So it says.', d: 'waiting' });
    await expect(rollout.give('continue')).rejects.toThrow('It was rolled back.');
  });

  it('takes no health from a canary that was fixed or reverted with git', async () => {
    const { veranda, health, images, push, a, b } = await open(kind);
    health.a = 'healthy';
    const rollout = await Staged.approve(veranda, [
      ['canary', [a], { soakSeconds: 10 }],
      ['rest', [b]],
    ]);
    await rollout.comesTo(/must stay so/);
    await push({ 'a/map.yaml': map('a', 'fixed') });
    veranda.clock.advance(10);
    await rollout.comesTo(/^stopped: In the stage canary, 1 site did not get the change as it was approved/);
    expect(images()).toBe('fixed old old old');
  });

  it('publishes no stale revision until its new version is approved', async () => {
    const { veranda, health, images, push, a, b } = await open(kind);
    const rollout = await Staged.approve(
      veranda,
      [
        ['canary', [a]],
        ['rest', [b]],
      ],
      { rollBackOnFailure: true },
    );
    await rollout.comesTo(/waits for r\/a/);
    await push({ 'b/map.yaml': map('b', 'old').replace('small', 'large') });
    Object.assign(health, { a: 'healthy', b: 'healthy' });
    await rollout.comesTo(/^stopped: In the stage rest, 1 site did not get the change/);
    expect((await rollout.sites()).b).toMatch(/^refused .*up to date/);

    const { revision } = await catchUp(veranda.deps, intentOf(await veranda.revision(b.id)));
    const again = await propose(veranda.deps, intentOf(revision));
    await rollout.give('continue');
    await rollout.comesTo(/^stopped/);
    expect([images(), (await rollout.sites()).b]).toEqual(['new old old old', expect.stringMatching(/^changed/)]);

    const revisions = [{ id: b.id, version: again.stored.version }];
    await continueRollout(veranda.deps, rollout.id, { revisions }, submitterOf(OTHER));
    await rollout.comesTo(/^succeeded/);
    expect([images(), (await rollout.record()).by]).toEqual(['new new old old', OTHER]);
  });
});

it.each(['kpt', 'plain'] as const)('tells before the approval which %s sites no cluster reports on', async (kind) => {
  const { veranda, a, b } = await open(kind);
  const simulatedHealth = (revision: Revision) =>
    revision.id === a.id ? ({ state: 'healthy', message: '' } as const) : undefined;
  const candidates = await candidatesOf({ ...veranda.deps, simulatedHealth }, [a.id, b.id]);
  expect(candidates.map(({ unknownHealth }) => unknownHealth)).toEqual([
    undefined,
    'No Flux or Argo CD object in a connected cluster delivers it.',
  ]);
});

it('never passes an unknown site, and rolls back at the deadline if that was chosen', async () => {
  const { veranda, health, images, a, b } = await open();
  health.a = 'unknown';
  const rollout = await Staged.approve(
    veranda,
    [
      ['canary', [a], { tolerance: 5, deadlineSeconds: 600 }],
      ['rest', [b]],
    ],
    { rollBackOnFailure: true },
  );
  await rollout.comesTo(/waits for r\/a/);
  veranda.clock.advance(601);
  await rollout.comesTo(/^rolled-back: Rolled back at 1 site/);
  expect((await rollout.record()).events.map(({ text }) => text)).toContain(
    'In the stage canary, 1 site did not become healthy, and stay so, before the deadline: r/a. It is being rolled back.',
  );
  expect(images()).toBe('old old old old');
});

it('goes on within its tolerance, or without a skipped site, and stops for a canary that fails late', async () => {
  const { veranda, health, images, a, b, c, d } = await open();
  Object.assign(health, { a: 'healthy', b: 'failed' });
  const rollout = await Staged.approve(veranda, [
    ['canary', [a, b], { tolerance: '50%' }],
    ['broad', [c]],
    ['rest', [d]],
  ]);
  await rollout.comesTo(/broad waits for r\/c/);
  health.a = 'failed';
  await rollout.comesTo(/^stopped: In the stage canary, 2 sites failed/);
  await rollout.give({ name: 'skip', sites: [a.id, d.id] });
  await rollout.give('continue');
  health.c = 'healthy';
  await rollout.comesTo(/rest waits for someone to continue\. It has no published site/);
  await rollout.give('continue');
  await rollout.comesTo(/^succeeded/);
  expect(images()).toBe('new new new old');
});

it('holds its proposals against other approvals, while it is paused too, and frees them when aborted', async () => {
  const { veranda, health, images, a, b } = await open();
  const rollout = await Staged.approve(veranda, [
    ['canary', [a]],
    ['rest', [b]],
  ]);
  await rollout.comesTo(/waits for r\/a/);
  await expect(approve(veranda.deps, intentOf(b, APPROVER))).rejects.toThrow(/waits for the stage rest of the rollout/);
  await expect(Staged.approve(veranda, [['all', [b]]])).rejects.toThrow('r/b is in the rollout "Web 2" already.');
  await rollout.give('pause');
  health.a = 'healthy';
  await rollout.comesTo(/^paused/);
  await rollout.give('abort');
  await rollout.comesTo(/^aborted/);
  expect(images()).toBe('new old old old');
  await approve(veranda.deps, intentOf(b, APPROVER));
  expect(images()).toBe('new new old old');
});

it("checks the approver's rights at each stage, and lets another take over", async () => {
  const { veranda, health, images, a, b } = await open();
  const rollout = await Staged.approve(veranda, [
    ['canary', [a]],
    ['rest', [b]],
  ]);
  await rollout.comesTo(/waits for r\/a/);
  veranda.dismissed.add(APPROVER.email);
  Object.assign(health, { a: 'healthy', b: 'healthy' });
  await rollout.comesTo(/^stopped: The approval of Platform team has expired, or they may no longer approve/);
  expect(images()).toBe('new old old old');
  await rollout.give('continue', OTHER);
  await rollout.comesTo(/^succeeded/);
  expect((await veranda.revision(b.id)).stored.updatedBy).toEqual(OTHER);
});

it('is finished by another replica, which does not count a soak that nobody watched', async () => {
  const { veranda, health, images, replica, a, b } = await open();
  Object.assign(health, { a: 'healthy', b: 'healthy' });
  const first = await Staged.approve(veranda, [
    ['canary', [a], { soakSeconds: 60, deadlineSeconds: 60 }],
    ['rest', [b]],
  ]);
  await first.comesTo(/must stay so/);
  await veranda.deps.rollouts.close();
  const second = new Staged(await replica(), first.id);
  second.veranda.clock.advance(3600);
  await second.comesTo(/must stay so/);
  expect(images()).toBe('new old old old');
  second.veranda.clock.advance(60);
  await second.comesTo(/^succeeded/);
  expect(git(a.repository.settings.url, 'tag', '--list').split('\n')).toEqual(['a/v1', 'b/v1']);
});

it('does not follow a record that was changed with git', async () => {
  const { veranda, images, a, b } = await open();
  const rollout = await Staged.approve(veranda, [
    ['canary', [a], { gate: 'manual' }],
    ['rest', [b]],
  ]);
  await rollout.comesTo(/waits for someone/);
  const path = `rollouts/${rollout.id}.json`;
  await veranda.deps.records.update(AUTHOR, 'Open the gate', (files) =>
    withTexts(files, [[path, textOf(files.get(path))!.replace('"current": 0', '"current": 1')]]),
  );
  await veranda.deps.rollouts.pass();
  await rollout.give('pause', AUTHOR);
  const { isVouched, rollout: record } = await veranda.deps.rollouts.inspect(rollout.id);
  expect([isVouched, record.jobs, images()]).toEqual([false, 1, 'new old old old']);
});

it('does not go on after its abort was reverted with git, until someone continues it', async () => {
  const { veranda, health, images, a, b } = await open();
  const rollout = await Staged.approve(veranda, [
    ['canary', [a]],
    ['rest', [b]],
  ]);
  await rollout.comesTo(/waits for r\/a/);
  await expect.poll(async () => (await rollout.record()).job, { timeout: 60_000 }).toBeUndefined();
  await rollout.give('abort');
  const colleague = new Checkout(veranda.controlUrl).switchTo('veranda-records');
  colleague.git('revert', '--no-edit', colleague.git('rev-list', '-1', 'HEAD', '--', 'rollouts'));
  colleague.push();
  Object.assign(health, { a: 'healthy', b: 'healthy' });
  await veranda.deps.records.refresh();
  await veranda.deps.rollouts.pass();
  const { isVouched, rollout: record } = await veranda.deps.rollouts.inspect(rollout.id);
  expect([isVouched, record.jobs, images()]).toEqual([false, 1, 'new old old old']);
  await rollout.give('continue');
  await expect.poll(images, { timeout: 60_000 }).toBe('new new old old');
});

it('does not undo a proposal that was edited and approved by itself, nor let its job be retried', async () => {
  const { veranda, images, a, b } = await open();
  const rollout = await Staged.approve(veranda, [
    ['canary', [a]],
    ['rest', [b]],
  ]);
  await rollout.comesTo(/waits for r\/a/);
  await rollout.give('abort');
  await veranda.publish(await reject(veranda.deps, intentOf(b)), { 'map.yaml': map('b', 'own') });
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolled-back: Rolled back at 1 site/);
  expect(images()).toBe('old own old old');
  await expect(veranda.deps.jobs.retry(`${rollout.id}-1`, submitterOf(APPROVER))).rejects.toThrow(/step of a rollout/);
});

it('keeps its soak while Flux looks again, but passes only afterwards, and does not wait for ever', async () => {
  const { veranda, health, a } = await open();
  health.a = 'healthy';
  const rollout = await Staged.approve(veranda, [['all', [a], { soakSeconds: 10, deadlineSeconds: 30 }]]);
  await rollout.comesTo(/must stay so/);
  health.a = 'rechecking';
  veranda.clock.advance(20);
  await rollout.comesTo(/must stay so/);
  veranda.clock.advance(21);
  await rollout.comesTo(/^stopped: .*before the deadline/);
  const record = await rollout.record();
  expect(record.stages[0].sites.map((site) => hasStopped(record, site))).toEqual([true]);
});

it('rolls back its own commit, though a later one has taken its name', async () => {
  const { veranda, health, images, a } = await open('plain');
  health.a = 'healthy';
  const colleague = new Checkout(a.repository.settings.url).switchTo('veranda/new-a');
  const rollout = await Staged.approve(veranda, [['all', [a]]]);
  await rollout.comesTo(/^succeeded/);
  // The draft goes on, since its own branch is pushed again.
  colleague.commit({ 'b/map.yaml': map('b', 'later') });
  colleague.push();
  await veranda.refresh();
  await veranda.publish(await reject(veranda.deps, intentOf(await veranda.revision(a.id))));
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolled-back/);
  expect(images()).toBe('old later old old');
});

it('holds a proposal against a replica that has not polled since the rollout began', async () => {
  const { veranda, replica, images, a, b } = await open();
  const other = await replica();
  await other.refresh();
  await Staged.approve(veranda, [
    ['canary', [a]],
    ['rest', [b]],
  ]);
  await expect(approve(other.deps, intentOf(b, APPROVER))).rejects.toMatchObject({ code: 'blocked' });
  expect(images()).toMatch(/^\w+ old/);
});

describe('a roll back that is held up', () => {
  async function heldUp() {
    const opened = await open('plain');
    const rollout = await Staged.approve(opened.veranda, [['all', [opened.a, opened.b], { gate: 'manual' }]]);
    await rollout.comesTo(/waits for someone/);
    await opened.push({ 'a/map.yaml': map('a', 'hotfix') });
    await rollout.give('roll-back');
    await rollout.comesTo(/^stopped: 1 site could not be rolled back/);
    return { ...opened, rollout };
  }

  it('ends without a site that is skipped', async () => {
    const { rollout, images, a, b } = await heldUp();
    await rollout.give({ name: 'skip', sites: [a.id, b.id] });
    await rollout.comesTo(/^rolled-back: Rolled back at 1 site. Skipped: 1 site./);
    expect(images()).toBe('hotfix old old old');
  });

  it('names the sites that still hold it up after one is skipped', async () => {
    const { veranda, push, a, b } = await open('plain');
    const rollout = await Staged.approve(veranda, [['all', [a, b], { gate: 'manual' }]]);
    await rollout.comesTo(/waits for someone/);
    await push({ 'a/map.yaml': map('a', 'hotfix'), 'b/map.yaml': map('b', 'hotfix') });
    await rollout.give('roll-back');
    await rollout.comesTo(/^stopped: 2 sites could not/);
    await rollout.give({ name: 'skip', sites: [a.id] });
    await rollout.comesTo(/^stopped: 1 site could not be rolled back: r\/b\.$/);
  });

  it('ends once someone has published its undo with the later value kept', async () => {
    const { veranda, push, a } = await open('plain');
    const { deps } = veranda;
    const draft = await veranda.create('r/./both', { type: 'copy', from: 'r.main' });
    const both = await veranda.save(draft, { 'c/map.yaml': map('c', 'new'), 'd/map.yaml': map('d', 'new') });
    const rollout = await Staged.approve(veranda, [['all', [await propose(deps, intentOf(both))], { gate: 'manual' }]]);
    await rollout.comesTo(/waits for someone/);
    await push({ 'c/map.yaml': map('c', 'hotfix') });
    await rollout.give('roll-back');
    await rollout.comesTo(/^stopped: 1 site could not/);

    const undo = a.repository.revisions.find(isRollBack)!;
    const [{ id }] = await openConflictsOf(deps, ...(await readContent(undo)).merges);
    await veranda.publish(await resolveConflicts(deps, intentOf(undo), [{ id, take: 'local' }]));
    await rollout.give('roll-back');
    await rollout.comesTo(/^rolled-back: Rolled back at 1 site.$/);
  });

  it('ends once the change is reverted with git, and no longer shows why it stopped', async () => {
    const { rollout, push } = await heldUp();
    await push({ 'a/map.yaml': map('a', 'old') });
    await rollout.give('roll-back');
    await rollout.comesTo(/^rolled-back: Rolled back at 2 sites.$/);
    expect(await rollout.sites()).toEqual({ a: 'rolled-back', b: 'rolled-back' });
  });
});

it.each(['a/map.yaml', 'a/added.yaml'])('rolls back a change to %s after that file was renamed', async (path) => {
  const { veranda, push } = await open('plain');
  const text = map(path === 'a/map.yaml' ? 'a' : 'added', 'new');
  const draft = await veranda.save(await veranda.create('r/./moved', { type: 'copy', from: 'r.main' }), {
    [path]: text,
  });
  const rollout = await Staged.approve(veranda, [
    ['all', [await propose(veranda.deps, intentOf(draft))], { gate: 'manual' }],
  ]);
  await rollout.comesTo(/waits for someone/);
  await push({ [path]: null, 'a/renamed.yaml': text });
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolled-back: Rolled back at 1 site/);
  expect(git(draft.repository.settings.url, 'grep', '-h', 'image', 'main', '--', 'a')).toBe('  image: old');
});

it('rolls back two changes that reach one target', async () => {
  const { veranda, push } = await open('plain');
  await push({ 'both/one.yaml': map('one', 'old'), 'both/two.yaml': map('two', 'old') });
  await veranda.refresh();
  const { deps } = veranda;
  const proposed = async (name: string) => {
    const draft = await veranda.create(`r/./${name}`, { type: 'copy', from: 'r.main' });
    return propose(deps, intentOf(await veranda.save(draft, { [`both/${name}.yaml`]: map(name, 'new') })));
  };
  const [one, two] = [await proposed('one'), await proposed('two')];
  const rollout = await Staged.approve(veranda, [
    ['first', [one], { gate: 'manual' }],
    ['second', [two], { gate: 'manual' }],
  ]);
  await rollout.comesTo(/first waits for someone/);
  const renewed = await propose(
    deps,
    intentOf((await catchUp(deps, intentOf(await veranda.revision(two.id)))).revision),
  );
  const revisions = [{ id: renewed.id, version: renewed.stored.version }];
  await continueRollout(deps, rollout.id, { revisions }, submitterOf(APPROVER));
  await rollout.comesTo(/second waits for someone/);
  await rollout.give('roll-back');
  await rollout.comesTo(/^rolled-back: Rolled back at 2 sites/);
  const { url } = one.repository.settings;
  expect(git(url, 'grep', '-h', 'image', 'main', '--', 'both')).toBe('  image: old\n  image: old');
});

it('refuses at once what could not be approved', async () => {
  const { veranda, a, b, c } = await open('plain', { separateApprover: true });
  await expect(Staged.approve(veranda, [['one', [a, a]]])).rejects.toThrow(/named twice/);
  const draft = await veranda.create('r/./rival', { type: 'copy', from: 'r.main' });
  const saved = await veranda.save(draft, { 'a/map.yaml': map('a', 'other') });
  await expect(Staged.approve(veranda, [['one', [saved]]])).rejects.toThrow(/is a draft/);
  const rival = await propose(veranda.deps, intentOf(saved));
  await expect(Staged.approve(veranda, [['one', [a, rival]]])).rejects.toThrow(/both change a\/map\.yaml/);
  const own = await propose(veranda.deps, intentOf(await reject(veranda.deps, intentOf(b)), APPROVER));
  await expect(Staged.approve(veranda, [['one', [own, c]]])).rejects.toThrow(/someone else must approve/);
  expect(await veranda.deps.rollouts.list()).toEqual([]);
});

it('takes the variants of a blueprint upgrade back with it', async () => {
  const health = () => ({ state: 'failed', message: '' }) as const;
  const sites = await Sites.open(setYaml(listing('a', 'b')), { health });
  await sites.rollOut();
  await sites.step('propose');
  const proposals = (await sites.reconciled()).map(({ target }) => target!);
  const candidates = await candidatesOf(
    sites.veranda.deps,
    proposals.map(({ id }) => id),
  );
  const { stages } = assignStages(candidates, [{ name: 'half', gate: 'healthy', labels: 'tier=edge', percent: 50 }]);
  expect(stages.flat().map(({ name }) => name)).toEqual(['sites/a']);

  const rollout = await Staged.approve(
    sites.veranda,
    proposals.map((it) => [it.stored.package, [it]]),
    { rollBackOnFailure: true },
  );
  await rollout.comesTo(/^rolled-back/);
  expect([sites.deployed('a'), sites.deployed('b')]).toEqual(['good small nobody', 'good small nobody']);
  expect((await sites.status('a')).upstream.revision).toBe(1);
});
