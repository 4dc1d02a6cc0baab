import { git, hasProgram, pushEdit } from '@veranda/testing';
import { expect, it, vi } from 'vitest';
import { propose, proposeDeletion, reject, rejectDeletion } from '../../revisions/review/lifecycle';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
import { inbox } from './inbox';
import { InboxChecks } from './inbox-checks';
import { inboxStatusOf } from './inbox-status';

const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  a: old\n';

async function rows({ deps }: Harness): Promise<string[]> {
  return (await inbox(deps, () => true)).map(({ kind, summary }) => `${kind}: ${summary}`);
}

it('answers before its checks, calls no draft fine until it is checked, and checks each once', async () => {
  const veranda = await startHarness();
  await veranda.register('sites');
  await veranda.create('sites/fine/first');
  await veranda.save(await veranda.create('sites/broken/first'), { 'a.yaml': 'a: [' });
  await propose(veranda.deps, intentOf(await veranda.create('sites/proposed/first')));
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const held = vi.fn((revision) => released.then(() => inboxStatusOf(veranda.deps, revision)));
  const deps = { ...veranda.deps, inboxChecks: new InboxChecks(held, veranda.deps) };
  const kinds = async (patienceMs?: number) =>
    Object.fromEntries(
      (await inbox(deps, () => true, patienceMs)).map((it) => [
        it.revision.stored.package,
        it.kind + (it.pending ? '…' : ''),
      ]),
    );

  expect(await kinds(0)).toEqual({ fine: 'unchecked…', broken: 'unchecked…', proposed: 'review…' });
  release();
  expect(await kinds(100_000)).toEqual({ fine: 'draft', broken: 'failing', proposed: 'review' });
  expect(held).toHaveBeenCalledTimes(3);

  // A failure is checked again after a while, and stays listed meanwhile.
  veranda.clock.advance(3600);
  held.mockReturnValue(new Promise(() => {}));
  expect(await kinds(0)).toEqual({ fine: 'draft', broken: 'failing', proposed: 'review' });
  expect(held).toHaveBeenCalledTimes(4);

  await veranda.save(await veranda.revision('sites.fine.first'), { 'a.yaml': 'a: [' });
  expect(await kinds(0)).toMatchObject({ fine: 'unchecked…' });
});

it('waits for repositories that are still being read, when it is asked to wait', async () => {
  const first = await startHarness();
  await first.register('sites');
  await first.create('sites/web/first');
  expect(await rows(await startHarness({ controlUrl: first.controlUrl }))).toEqual([expect.stringMatching(/^draft:/)]);
});

it('tells a proposal that was reopened from one that was rejected', async () => {
  const veranda = await startHarness();
  await veranda.register('sites');
  const proposal = await propose(veranda.deps, intentOf(await veranda.create('sites/web/first')));
  const draft = await reject(veranda.deps, { ...intentOf(proposal, APPROVER), message: 'Not yet' });
  expect(await rows(veranda)).toEqual(['draft: Rejected by Platform team: Not yet']);

  const { stored, repository } = await propose(veranda.deps, intentOf(draft));
  const step = { key: stored, version: stored.version, actor: APPROVER, to: 'Draft', reopens: true } as const;
  await repository.write((store) => store.changeLifecycle(step));
  expect(await rows(veranda)).toEqual(['draft: Reopened by Platform team']);
});

it('says who asked for a deletion and why, also the second time', async () => {
  const veranda = await startHarness();
  await veranda.register('sites');
  const published = await veranda.publish(await veranda.create('sites/web/first'));
  const first = await proposeDeletion(veranda.deps, { ...intentOf(published), message: 'Unused' });
  expect(await rows(veranda)).toEqual(['deletion: Proposed for deletion by Site team: Unused']);

  const kept = await rejectDeletion(veranda.deps, intentOf(first, APPROVER));
  await proposeDeletion(veranda.deps, { ...intentOf(kept, APPROVER), message: 'The site closed' });
  expect(await rows(veranda)).toEqual(['deletion: Proposed for deletion by Platform team: The site closed']);
});

it('names the packages whose upstream tag has moved', async () => {
  const veranda = await startHarness();
  const remote = await veranda.register('blueprints');
  await veranda.register('sites');
  const v1 = await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': SETTINGS });
  await veranda.publish(await veranda.create('sites/north/first', { type: 'clone', from: v1.id }));
  git(remote, 'tag', '--force', 'web/v1', pushEdit(remote, 'web/settings.yaml', 'old', 'new'));
  await veranda.refresh();
  expect(await rows(veranda)).toEqual(['moved: The tag of web v1 was moved after this package took it']);
});

it.skipIf(!hasProgram('kustomize'))('sends a broken patch and a failing build to where each is fixed', async () => {
  const veranda = await startHarness();
  await veranda.register('sites');
  const draft = await veranda.save(await veranda.create('sites/web/first'), {
    'base/kustomization.yaml': 'resources: [settings.yaml]\n',
    'base/settings.yaml': SETTINGS,
    'east/kustomization.yaml': 'resources: [../base]\n',
    'west/kustomization.yaml': 'resources: [../base, missing.yaml]\n',
  });
  expect(await inbox(veranda.deps, () => true)).toMatchObject([{ kind: 'build', overlay: 'west' }]);

  await veranda.save(draft, {
    'west/kustomization.yaml': 'resources: [../base]\npatches:\n  - path: patch.yaml\n',
    'west/patch.yaml': SETTINGS.replace('settings', 'gone'),
  });
  expect(await rows(veranda)).toEqual([expect.stringMatching(/^conflicts: 1 patch conflict\. west\//)]);
});
