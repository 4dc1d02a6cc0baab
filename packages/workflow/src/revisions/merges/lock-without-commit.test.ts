import { expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import { openConflictsOf } from '../../merging/conflicts';
import { startHarness } from '../../testing/harness';

const settings = (port: number) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  port: "${port}"\n`;

it.each([
  { from: 'main', port: 80, conflicts: ['data.port'] },
  { from: 'one', port: 81, conflicts: [] },
])('upgrades from a lock on $from that has no commit, and drops nothing', async ({ from, port, conflicts }) => {
  const harness = await startHarness();
  await harness.register('all');
  const one = await harness.publish(await harness.create('all/web/one'), { 'web.yaml': settings(80) });
  const clone = await harness.create('all/site/one', { type: 'clone', from: `all.web.${from}` });
  const site = await harness.publish(await harness.replace(clone, 'Kptfile', clone.upstreamLock!.commit, '""'));
  await harness.publish(await harness.create('all/web/two', { type: 'copy', from: one.id }), {
    'web.yaml': settings(81),
  });

  const upgraded = await harness.create('all/site/two', { type: 'upgrade', from: site.id, to: 'all.web.main' });
  const open = await openConflictsOf(harness.deps, ...(await readContent(upgraded)).merges);
  expect(open.map(({ path }) => path.join('.'))).toEqual(conflicts);
  expect((await harness.texts(upgraded))['web.yaml']).toContain(`port: "${port}"`);
  expect(upgraded.upstreamLock?.commit).not.toBe('');
});
