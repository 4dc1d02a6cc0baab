import { hasPorchCluster, PorchCluster } from '@veranda/testing/porch';
import { expect, it, onTestFinished } from 'vitest';
import { WEB } from '../support/samples';
import { Server } from '../support/server';
import { apply, settled, targetOf, variantYaml } from '../support/variants';

it.skipIf(!hasPorchCluster())("a variant may clone from Porch's repositories, but never writes to them", async () => {
  const cluster = await PorchCluster.start();
  onTestFinished(() => cluster.stop());
  const tenant = await cluster.tenant({});
  await tenant.addRepository('blueprints');
  await tenant.publish(await tenant.create('blueprints/web/one'), WEB);
  const server = await Server.start({ flags: ['--kubeconfig', tenant.kubeconfig] });
  onTestFinished(() => server.stop());
  const { api } = server;
  await api.register('sites', { deployment: true });
  const revisions = async () => (await api.call('GET /revisions', { query: { repository: 'blueprints' } })).items;
  await expect.poll(revisions, { timeout: 90_000 }).not.toEqual([]);
  const before = await revisions();

  const upstream = { repo: 'blueprints', package: 'web', revision: 1 };
  const into = (repo: string) => variantYaml(repo, { upstream, downstream: { repo, package: 'north' } });
  await apply(api, into('sites'), into('blueprints'));

  const published = await api.publish(await targetOf(api, 'sites'));
  expect((await api.files(published))['service.yaml']).toContain('namespace: north');
  expect(await settled(api, 'sites')).toMatchObject({ ready: { status: 'True' }, target: { id: published.id } });
  expect((await settled(api, 'blueprints')).stalled.message).toContain('Porch keeps blueprints');
  expect(await revisions()).toEqual(before);
});
