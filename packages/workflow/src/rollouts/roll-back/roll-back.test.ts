import { Checkout, git, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import { approve } from '../../revisions/review/lifecycle';
import { APPROVER, AUTHOR, intentOf, startHarness } from '../../testing/harness';
import { planRollBack, previewRollBack } from './plan';
import { rollBack, undoRevision } from './roll-back';

const settings = (data: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n${data}`;

/** v2 changes `a`, a hotfix `b`, v3 `c`, and another hotfix `d`. */
async function published() {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  const v1 = await veranda.publish(await veranda.create('sites/web/first'), {
    'settings.yaml': settings('  a: old\n  b: old\n  c: old\n  d: old\n'),
  });
  const change = async (key: string) => {
    const draft = await veranda.create(`sites/web/${key}`, { type: 'copy', from: v1.id });
    return veranda.publish(await veranda.replace(draft, 'settings.yaml', `${key}: old`, `${key}: new`));
  };
  const hotfix = (old: string, next: string) => pushEdit(remote, 'web/settings.yaml', old, next);
  const v2 = await change('a');
  hotfix('b: old', 'b: hotfix');
  const v3 = await change('c');
  hotfix('d: old', 'd: hotfix');
  await veranda.refresh();
  return { veranda, v1, v2, v3, hotfix, deployed: () => git(remote, 'show', 'main:web/settings.yaml') };
}

describe('a roll back', () => {
  it('asks nothing about what the pipeline added to a file that was pushed with git', async () => {
    const veranda = await startHarness();
    const remote = await veranda.register('sites');
    const first = await veranda.create('sites/web/first');
    const pipeline = 'pipeline:\n  mutators:\n    - image: set-labels:v0.2\n      configMap: {tier: web}\n';
    const Kptfile = (await veranda.texts(first)).Kptfile + pipeline;
    const v1 = await veranda.publish(first, { Kptfile });
    const colleague = new Checkout(remote);
    colleague.commit({ 'web/settings.yaml': settings('  a: old\n') });
    colleague.push();
    const second = await veranda.create('sites/web/second', { type: 'copy', from: v1.id });
    const v2 = await veranda.publish(await veranda.replace(second, 'settings.yaml', 'a: old', 'a: new'));

    const proposal = await undoRevision(veranda.deps, { id: v2.id, actor: AUTHOR });
    expect(proposal.stored.lifecycle).toBe('Proposed');
    expect((await veranda.texts(proposal))['settings.yaml']).toMatch(/tier: web[\s\S]*a: old/);
  });

  it('undoes the revisions after the one named, keeps what was pushed with git, and says so', async () => {
    const { veranda, v1, v3, deployed } = await published();
    const { deps } = veranda;
    const { changes, kept } = await previewRollBack(deps, await planRollBack(deps, v1.id, 'after'));
    expect([changes, kept].map((list) => list.map(({ path }) => path.at(-1)))).toEqual([
      ['a', 'c'],
      ['b', 'd'],
    ]);
    await expect(planRollBack(deps, v3.id, 'after')).rejects.toMatchObject({ code: 'nothing-to-undo' });

    const request = { id: v1.id, actor: AUTHOR, message: 'Slow' };
    const [proposal, again] = await Promise.all([rollBack(deps, request), rollBack(deps, request)]);
    expect(again.id).toBe(proposal.id);
    const [step] = await proposal.history();
    expect(step?.message).toBe('Roll back to web v1: Slow\nThis undoes web v2 and web v3.');
    await approve(deps, intentOf(proposal, APPROVER));
    expect(deployed()).toBe(settings('  a: old\n  b: hotfix\n  c: old\n  d: hotfix'));
    await expect(rollBack(deps, request)).rejects.toMatchObject({ code: 'nothing-to-undo' });
  });

  it('undoes one revision and keeps those after it', async () => {
    const { veranda, v1, v2, deployed } = await published();
    const { deps } = veranda;
    await expect(undoRevision(deps, { id: v1.id, actor: AUTHOR })).rejects.toThrow('is the first revision');
    await approve(deps, intentOf(await undoRevision(deps, { id: v2.id, actor: AUTHOR }), APPROVER));
    expect(deployed()).toBe(settings('  a: old\n  b: hotfix\n  c: new\n  d: hotfix'));
  });

  it('stays a draft, with its reason, where a hotfix changed the same field', async () => {
    const { veranda, v2, hotfix } = await published();
    hotfix('a: new', 'a: hotfix');
    const draft = await undoRevision(veranda.deps, { id: v2.id, actor: AUTHOR, message: 'Slow' });
    expect([draft.stored.lifecycle, (await readContent(draft)).merges[0]?.kind]).toEqual(['Draft', 'roll-back']);
    expect((await veranda.texts(draft))['settings.yaml']).toContain('a: hotfix');
    expect(await veranda.deps.comments.of(draft.id)).toMatchObject([
      { text: 'Undo web v2: Slow', began: expect.any(String) },
    ]);
  });

  it('needs no role in the blueprint that the package returns to', async () => {
    const veranda = await startHarness();
    await veranda.register('blueprints');
    await veranda.register('sites');
    const from = 'blueprints.web.main';
    await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': settings('  a: old\n') });
    const site = await veranda.publish(await veranda.create('sites/web/first', { type: 'clone', from }));
    const next = await veranda.create('blueprints/web/second', { type: 'copy', from });
    const { id: to } = await veranda.publish(next, { 'settings.yaml': settings('  a: new\n') });
    const { id } = await veranda.publish(await veranda.create('sites/web/up', { type: 'upgrade', from: site.id, to }));
    const reader = () => expect.fail('It asked for a role.');
    const proposal = await undoRevision({ ...veranda.deps, reader }, { id, actor: AUTHOR });
    expect((await veranda.texts(proposal))['settings.yaml']).toContain('a: old');
  });

  it('has names that no other draft may take, since that one would count as having undone something', async () => {
    const { veranda, v1 } = await published();
    for (const name of ['undo-v2', 'back-to-v1-2', 'roll-back'])
      await expect(veranda.create(`sites/web/${name}`, { type: 'copy', from: v1.id })).rejects.toThrow(
        'Choose another',
      );
  });
});
