import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { bareRepository, git, scratchFolder } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { PLANTED, quotingPolicy } from '../support/planted-secrets';
import { refusal } from '../support/refusal';
import { clientFor, type Members, startTeam } from '../support/team';
import { apply } from '../support/variants';

const PATIENTLY = { timeout: 100_000, interval: 200 };
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: PLANTED-password\n';

it('is taken over by replicas, checks roles at each stage, masks what it quotes, and tells a webhook', async () => {
  const told: { event: string; url: string }[] = [];
  const hook = createServer(async (request, response) => {
    told.push((await json(request)) as (typeof told)[number]);
    response.end();
  });
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void hook.close());
  const secretFile = join(scratchFolder(), 'secret');
  writeFileSync(secretFile, 'secret');
  const url = `http://127.0.0.1:${(hook.address() as AddressInfo).port}`;
  const events = ['rollout-stopped', 'rollout-ended'];
  const config = { control: { url: bareRepository() }, notifications: [{ name: 'hook', url, secretFile, events }] };
  const start = async (lead: Members[string][number]['role']) => {
    const server = await startTeam(
      {
        admin: [{ role: 'admin' }],
        lead: [{ role: lead, repositories: ['sites'] }],
        viewer: [{ role: 'viewer' }],
        stranger: [{ role: 'approver', repositories: ['other'] }],
      },
      config,
    );
    onTestFinished(() => server.stop());
    return server;
  };

  const first = await start('approver');
  const remote = await clientFor(first, 'admin').register('sites', { deployment: true });
  const stages = [];
  for (const name of ['a', 'b']) {
    const admin = clientFor(first, 'admin');
    const { id, version } = await admin.step(
      'propose',
      await admin.save(await admin.create(`sites/${name}/one`), { 'db.yaml': SECRET }),
    );
    stages.push({ name, gate: 'manual' as const, revisions: [{ id, version }] });
  }
  const params = {
    id: (await clientFor(first, 'lead').call('POST /rollouts', { body: { title: 'Open', stages } })).id,
  };
  await first.stop('SIGKILL');

  const second = await start('approver');
  const read = (server = second, member = 'viewer') => clientFor(server, member).call('GET /rollouts/:id', { params });
  const summaryIn = (server: typeof second) => expect.poll(async () => (await read(server)).summary, PATIENTLY);
  await summaryIn(second).toBe('The stage a waits for someone to continue.');
  expect((await read()).refusals.continue).toBe('This needs the role approver in sites.');
  await expect(read(second, 'stranger')).rejects.toMatchObject(refusal(403, 'missing-role'));
  expect((await clientFor(second, 'stranger').call('GET /rollouts')).items).toEqual([]);
  await second.stop();

  // Its approver is now an author, and a policy has come that quotes the Secret which it refuses.
  const third = await start('author');
  const admin = clientFor(third, 'admin');
  await apply(admin, quotingPolicy('quoting').replace('Warn', 'Deny'));
  await admin.call('POST /rollouts/:id/continue', { params });
  await summaryIn(third).toMatch(/^In the stage b, 1 site did not get the change/);
  expect((await read(third)).by.name).toBe('admin');
  expect((await read(third)).stages[1]?.sites).toMatchObject([
    { state: 'refused', message: expect.stringContaining('Quoted: ‹secret›') },
  ]);
  expect(JSON.stringify(await read(third))).not.toMatch(PLANTED);
  expect(git(remote, 'tag', '--list')).toBe('a/v1');

  expect((await admin.call('POST /rollouts/:id/abort', { params })).state).toBe('aborted');
  await expect.poll(() => told.map(({ event }) => event), PATIENTLY).toEqual(events);
  expect(told[0]?.url).toBe(`https://veranda.invalid/rollouts/${params.id}`);
  expect(JSON.stringify(told)).not.toMatch(PLANTED);
});
