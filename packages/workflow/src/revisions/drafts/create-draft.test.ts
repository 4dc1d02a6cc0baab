import { git, pushEdit } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { checksOf } from '../../checks/run-checks';
import { AUTHOR, startHarness } from '../../testing/harness';

const settings = (data: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n${data}`;
const SETTINGS = settings('  a: old\n  b: old\n  c: old\n');

describe('a new draft of a published package', () => {
  it('has a hotfix that nobody has polled yet, and the revisions after its source', async () => {
    const veranda = await startHarness();
    const remote = await veranda.register('sites');
    const first = await veranda.publish(await veranda.create('sites/web/first'), { 'settings.yaml': SETTINGS });
    const second = await veranda.create('sites/web/second', { type: 'copy', from: first.id });
    await veranda.publish(await veranda.replace(second, 'settings.yaml', 'a: old', 'a: second'));
    pushEdit(remote, 'web/settings.yaml', 'b: old', 'b: hotfix');

    const third = await veranda.create('sites/web/third', { type: 'copy', from: first.id });
    expect((await checksOf(veranda.deps, third)).filter(({ passed }) => !passed)).toEqual([]);
    await veranda.publish(await veranda.replace(third, 'settings.yaml', 'c: old', 'c: third'));
    expect(git(remote, 'show', 'main:web/settings.yaml')).toBe(settings('  a: second\n  b: hotfix\n  c: third'));
  });

  it('keeps a hotfix through an upgrade', async () => {
    const veranda = await startHarness();
    await veranda.register('blueprints');
    const remote = await veranda.register('sites');
    const v1 = await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': SETTINGS });
    const site = await veranda.publish(await veranda.create('sites/north/first', { type: 'clone', from: v1.id }));
    const next = await veranda.create('blueprints/web/second', { type: 'copy', from: v1.id });
    const v2 = await veranda.publish(await veranda.replace(next, 'settings.yaml', 'a: old', 'a: upstream'));
    pushEdit(remote, 'north/settings.yaml', 'c: old', 'c: hotfix');

    await veranda.publish(await veranda.create('sites/north/up', { type: 'upgrade', from: site.id, to: v2.id }));
    expect(git(remote, 'show', 'main:north/settings.yaml')).toContain('  a: upstream\n  b: old\n  c: hotfix');
  });

  it('inherits no comment or waiver from a draft of its name that was deleted with git', async () => {
    const veranda = await startHarness();
    const { comments, waivers } = veranda.deps;
    const remote = await veranda.register('sites');
    const { id, stored } = await veranda.create('sites/web/first');
    await comments.add(id, { text: 'Old', on: null, version: stored.version, by: AUTHOR });
    await waivers.grant({ function: 'other', revision: id, reason: 'Old', by: AUTHOR });
    git(remote, 'update-ref', '-d', 'refs/heads/drafts/web/first');

    await veranda.create('sites/web/first');
    expect([await comments.of(id), await waivers.all()]).toEqual([[], []]);
  });
});
