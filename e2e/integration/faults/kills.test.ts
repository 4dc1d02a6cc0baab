import type { JobRequest } from '@veranda/api';
import { git } from '@veranda/testing';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Author } from '../../support/faults/author';
import { Ledger, PATIENTLY } from '../../support/faults/ledger';
import { MOMENTS, Tripwire } from '../../support/faults/tripwire';
import { ended, openShops, reconciledSites, rolloutOf, stepFor } from '../../support/fleet';
import { Server } from '../../support/server';

const tripwire = new Tripwire();
let server: Server;

beforeAll(async () => {
  server = await Server.start({ env: tripwire.env, config: { polling: { activeSeconds: 3 } } });
});
afterAll(() => server.stop());

const moments = fc.sample(fc.noBias(fc.shuffledSubarray([...MOMENTS], { minLength: MOMENTS.length })), 1)[0]!;
const delays = fc.sample(fc.noBias(fc.nat(30)), MOMENTS.length);
const skips = fc.sample(fc.noBias(fc.integer({ min: 1, max: 2 })), 3);
let kills = 0;

async function killDuring(work: () => Promise<unknown>[], skip = 0) {
  const at = kills++ % MOMENTS.length;
  tripwire.set(server, moments[at]!, delays[at]!, skip);
  // A refusal would be a fault.
  await Promise.all(work().map((request) => request.catch((error) => expect(error.document.code).toBe('no-answer'))));
  await expect.poll(() => server.signal, PATIENTLY).toBe('SIGKILL');
}

it('loses nothing that it acknowledged when it is killed in saves and approvals', async () => {
  const remote = await server.api.register('team');
  const ledger = new Ledger(remote);
  for (const round of [1, 2, 3]) {
    const authors = ['web', 'db'].map((name) => new Author(`team/${name}/round-${round}`, ledger, () => server.api));
    for (const stage of ['created', 'proposed'] as const) {
      await Promise.all(authors.map((author) => author.reach(stage)));
      await killDuring(() => authors.map((author) => author.step()));
      await ledger.audit();
      await server.restart();
      await Promise.all(authors.map((author) => author.findOut()));
    }
    const published = await Promise.all(authors.map((author) => author.reach('published')));
    expect(published.map(({ revision }) => revision)).toEqual([round, round]);
  }
  await ledger.audit(server.api);
  expect(git(remote, 'ls-tree', '-r', '--name-only', 'main').match(/\.txt$/gm)).toHaveLength(6);
}, 600_000);

it('takes each site through a rollout once, though it is killed in every job', async () => {
  const names = ['north', 'south', 'east'];
  const remote = await server.api.register('sites', { deployment: true });
  const ledger = new Ledger(remote);
  const update = await openShops(server.api, [{ repositories: [{ name: 'sites', packageNames: names }] }]);

  for (const action of ['rollout', 'propose', 'approve'] as const) {
    const sites = await reconciledSites(server.api);
    for (const { open, published } of sites) ledger.enter(await server.api.revision((open ?? published)!.id));
    const body: JobRequest = action === 'rollout' ? rolloutOf(update, sites) : stepFor(action, sites);
    const jobs = async () => (await server.api.call('GET /jobs')).items;
    const earlier = (await jobs()).map(({ id }) => id);
    const submit = () => server.api.call('POST /jobs', { body });
    // A job's first write records it, and its last records the outcome, so there are at least three.
    await killDuring(() => [submit()], skips.pop());
    await ledger.audit();
    await server.restart();

    const finish = async () => {
      const job = (await jobs()).find(({ id }) => !earlier.includes(id)) ?? (await submit());
      const left = (await ended(server.api, job)).items.filter(({ state }) => state !== 'done');
      if (left.length > 0) await server.api.call('POST /jobs/:id/retry', { params: { id: job.id } });
      return left;
    };
    await expect.poll(finish, PATIENTLY).toEqual([]);
  }
  await reconciledSites(server.api);
  await ledger.audit(server.api);
  expect(git(remote, 'tag').split('\n')).toEqual(names.flatMap((name) => [`${name}/v1`, `${name}/v2`]).sort());
  expect(git(remote, 'branch', '--format=%(refname:short)')).toBe('main');
}, 600_000);
