import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Job, JobRequest } from '@veranda/api';
import { bareRepository, Checkout, git } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { ended, openShops, reconciledSites, rolloutOf, runJob, stepFor } from '../support/fleet';
import { refusal } from '../support/refusal';
import { Server } from '../support/server';

// More than a job's first wave.
const NAMES = Array.from({ length: 12 }, (_, at) => `site-${at}`);
const patiently = { timeout: 60_000 };

async function openFleet(names = NAMES) {
  const config = { control: { url: bareRepository() } };
  const server = await Server.start({ config });
  onTestFinished(() => server.stop());
  const remote = await server.api.register('many', { deployment: true });
  const update = await openShops(server.api, [{ repositories: [{ name: 'many', packageNames: names }] }]);
  const sites = (q?: string) => reconciledSites(server.api, { q });
  const refsOf = (prefix: string) =>
    git(remote, 'for-each-ref', '--format=%(refname:short)', prefix).match(/.+/g) ?? [];
  return { config, server, remote, update, sites, refsOf };
}

const get = ({ api }: Server, { id }: Pick<Job, 'id'>) => api.call('GET /jobs/:id', { params: { id } });
const retry = async ({ api }: Server, { id }: Pick<Job, 'id'>) =>
  ended(api, await api.call('POST /jobs/:id/retry', { params: { id } }));

/** Makes the remote accept pushes and then fall silent, so that the server cannot know what has landed. */
function holdAnswers(remote: string) {
  const [hook, reached] = [join(remote, 'hooks', 'post-receive'), join(remote, 'reached')];
  rmSync(reached, { force: true });
  writeFileSync(hook, '#!/bin/sh\ntouch reached\nwhile [ -e hooks/post-receive ]; do sleep 0.05; done\n', {
    mode: 0o755,
  });
  const release = () => rmSync(hook, { force: true });
  onTestFinished(release);
  return { reached: () => expect.poll(() => existsSync(reached), patiently).toBe(true), release };
}

async function crashDuring(server: Server, remote: string, body: JobRequest): Promise<Job> {
  const answers = holdAnswers(remote);
  const job = await server.api.call('POST /jobs', { body });
  await answers.reached();
  await server.stop('SIGKILL');
  answers.release();
  return job;
}

async function resumed(server: Server, job: Job): Promise<Job> {
  await server.restart();
  await expect.poll(async () => (await get(server, job)).state, patiently).toBe('finished');
  return get(server, job);
}

it('rolls out, publishes and rolls back each site once, by itself, though the server dies during each', async () => {
  const { server, remote, update, sites, refsOf } = await openFleet();
  const isPartial = (count: number) => count > 0 && count < NAMES.length;

  const rollout = await crashDuring(server, remote, rolloutOf(update, await sites()));
  expect(refsOf('refs/heads/drafts').length).toSatisfy(isPartial);
  expect(await resumed(server, rollout)).toMatchObject({ done: 12, failed: 0, by: { name: 'Tester' } });
  expect(refsOf('refs/heads/drafts')).toEqual(NAMES.map((name) => `drafts/${name}/packagevariant-2`).sort());
  expect(git(remote, 'rev-list', '--count', '--branches', '^main')).toBe('12');
  await expect(retry(server, rollout)).rejects.toMatchObject(refusal(409, 'job-done'));

  await runJob(server.api, stepFor('propose', await sites()));
  const approval = await crashDuring(server, remote, stepFor('approve', await sites()));
  expect(refsOf('refs/tags/*/v2').length).toSatisfy(isPartial);
  const { items } = await resumed(server, approval);
  expect(items.map(({ message }) => message)).toEqual(NAMES.map(() => 'Published as v2'));
  expect(refsOf('refs/tags')).toEqual(NAMES.flatMap((name) => [`${name}/v1`, `${name}/v2`]).sort());

  const rollBack = await crashDuring(server, remote, stepFor('rollback', await sites('site-1')));
  expect(await resumed(server, rollBack)).toMatchObject({ done: 3, failed: 0 });
  expect(refsOf('refs/heads/drafts')).toEqual([]);
  expect(refsOf('refs/heads/proposed')).toHaveLength(3);
  expect(git(remote, 'diff', 'site-1/v1', refsOf('refs/heads/proposed/site-1')[0] as string, '--', 'site-1')).toBe('');
});

it('does not resume a record that was copied or changed with git', async () => {
  const { config, server, remote, update, sites, refsOf } = await openFleet(['north', 'south']);
  await runJob(server.api, rolloutOf(update, await sites()));
  const [north, south] = [stepFor('propose', await sites('north')), stepFor('propose', await sites('south'))];
  const finished = await runJob(server.api, stepFor('reject', await sites('south')));
  const job = await crashDuring(server, remote, north);

  const colleague = new Checkout(config.control.url).switchTo('veranda-records');
  const recordOf = ({ id }: Job) => JSON.parse(colleague.read(`jobs/${id}.json`)!);
  const items = [{ variant: 'shop-many-south', state: 'waiting', message: '' }];
  const forged = { request: south, items, claim: null, startedAt: '2999-01-01T00:00:00.000Z' };
  colleague.commit({
    'jobs/copied.json': JSON.stringify({ ...recordOf(job), ...forged, id: 'copied' }),
    [`jobs/${finished.id}.json`]: JSON.stringify({ ...recordOf(finished), ...forged }),
  });
  colleague.push();

  // The newest are looked at first, so those two have had their turn.
  expect(await resumed(server, job)).toMatchObject({ done: 1 });
  for (const one of [finished, { id: 'copied' }]) expect((await get(server, one)).state).toBe('interrupted');
  expect(refsOf('refs/heads/proposed')).toEqual(['proposed/north/packagevariant-2']);
});

it('is cancelled and then finished through another replica', async () => {
  const { config, server, remote, update, sites, refsOf } = await openFleet();
  await runJob(server.api, rolloutOf(update, await sites()));
  const other = await Server.start({ config, user: 'Colleague' });
  onTestFinished(() => other.stop());
  const body = stepFor('propose', await sites());
  const answers = holdAnswers(remote);
  const job = await server.api.call('POST /jobs', { body });
  await answers.reached();

  await expect(retry(other, job)).rejects.toMatchObject(refusal(409, 'job-running'));
  await other.api.call('POST /jobs/:id/cancel', { params: { id: job.id } });
  await expect.poll(async () => (await get(server, job)).state, patiently).toBe('cancelling');
  answers.release();
  expect(await ended(server.api, job)).toMatchObject({ state: 'cancelled', done: 10, failed: 0 });
  expect(refsOf('refs/heads/proposed')).toHaveLength(10);

  expect(await retry(other, job)).toMatchObject({ state: 'finished', done: 12, by: { name: 'Colleague' } });
  expect(refsOf('refs/heads/proposed')).toHaveLength(12);
});

it('does not resume a job whose cancellation was reverted with git', async () => {
  const { config, server, remote, update, sites, refsOf } = await openFleet();
  await runJob(server.api, rolloutOf(update, await sites()));
  const [body, rejection] = [stepFor('propose', await sites()), stepFor('reject', await sites('site-11'))];
  const answers = holdAnswers(remote);
  const job = await server.api.call('POST /jobs', { body });
  await answers.reached();
  await server.api.call('POST /jobs/:id/cancel', { params: { id: job.id } });
  answers.release();
  await ended(server.api, job);

  const colleague = new Checkout(config.control.url).switchTo('veranda-records');
  const path = `jobs/${job.id}.json`;
  colleague.commit({ [path]: JSON.stringify({ ...JSON.parse(colleague.read(path)!), isCancelled: false }) });
  colleague.push();
  // Each write of another job has the server look at all of them.
  for (const _ of [1, 2]) await runJob(server.api, rejection);
  expect((await get(server, job)).state).toBe('interrupted');
  expect(refsOf('refs/heads/proposed')).toHaveLength(10);
});

it('fails only the items of an unreachable repository, and retries only those', async () => {
  const server = await Server.start();
  onTestFinished(() => server.stop());
  const { api } = server;
  const [near, island] = [await api.register('near'), await api.register('remote-island')];
  const update = await openShops(api, [{ repositories: [{ name: 'near' }, { name: 'remote-island' }] }]);
  await runJob(api, rolloutOf(update, await reconciledSites(api)));
  await runJob(api, stepFor('propose', await reconciledSites(api)));
  const approval = stepFor('approve', await reconciledSites(api));
  renameSync(island, `${island}.away`);
  const job = await runJob(api, approval);
  expect(job).toMatchObject({ state: 'finished', done: 1, failed: 1 });
  expect(job.items.at(-1)).toMatchObject({ state: 'failed', message: expect.stringContaining(island) });

  renameSync(`${island}.away`, island);
  renameSync(near, `${near}.away`);
  expect(await retry(server, job)).toMatchObject({ state: 'finished', done: 2, failed: 0 });
  expect(git(island, 'tag')).toBe('shop/v1\nshop/v2');
});
