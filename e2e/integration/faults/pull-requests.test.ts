import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { git, startGitHubDouble } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { configFor } from '../../support/hosted';
import { Server } from '../../support/server';

const map = (image: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  image: ${image}\n`;

/** Passes everything on. `onWrite` runs once the host has taken a push or a write, and before the answer goes back. */
async function relayTo(target: string, onWrite: (what: string) => Promise<void>): Promise<string> {
  const relay = createServer(async (request, response) => {
    const { method, url = '', headers } = request;
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const [answer] = await once(forward(target + url, { method, headers }).end(body), 'response');
    const bytes = await buffer(answer);
    const isRead =
      method === 'GET' || url.endsWith('upload-pack') || (url.endsWith('graphql') && !body.includes('mutation'));
    if (!isRead && answer.statusCode < 300) await onWrite(`${url} ${body.subarray(0, 200)}`);
    response.writeHead(answer.statusCode, answer.headers).end(bytes);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close().closeAllConnections());
  return `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
}

it('opens one pull request and gives one tag, though the server is killed after each write', async () => {
  const host = await startGitHubDouble();
  onTestFinished(() => host.stop());
  const [remote, control] = [await host.createRepository(), await host.createRepository()];
  await remote.commit('main', {
    'web/Kptfile': 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n',
    'web/map.yaml': map('old'),
  });
  await remote.protect('main', { statuses: ['veranda/checks'] });

  const kills: string[] = [];
  let [isArmed, isDead] = [false, false];
  const relay = await relayTo(host.server, async (what) => {
    // One that is sent again after its kill must get through some time.
    if (!isArmed || kills.includes(what) || what.includes('veranda-activity')) return;
    kills.push(what);
    await server.stop('SIGKILL');
    isDead = true;
  });
  const relayed = (url: string) => url.replace(host.server, relay);
  const config = {
    ...configFor({ ...host, server: relay }),
    control: { url: relayed(control.url), credential: 'host' },
    polling: { activeSeconds: 0.2 },
  };
  const server = await Server.start({ config });
  onTestFinished(() => server.stop());
  const { api } = server;
  await api.register('r', { url: relayed(remote.url), credentials: { secret: 'host' } });
  const { id } = await api.save(await api.create('r/web/change', { type: 'copy', from: 'r.web.main' }), {
    'map.yaml': map('new'),
  });

  isArmed = true;
  const branches = () => git(remote.folder, 'branch', '--format=%(refname:short)');
  const isOver = () =>
    branches() === 'main' && !git(control.folder, 'ls-tree', '-r', 'veranda-records').includes('pull-requests');
  for (let turn = 0; !isOver(); turn++) {
    expect(turn).toBeLessThan(600);
    if (isDead) {
      isDead = false;
      await server.restart();
    }
    // A person tries again whatever seems not to have happened. Opening and tagging are left to the server.
    const revision = await api.revision(id).catch(() => undefined);
    const isDue =
      revision?.lifecycle === 'Proposed' && revision.pullRequest?.number && !revision.pullRequest.approvedBy;
    const step = revision?.lifecycle === 'Draft' ? 'propose' : isDue ? 'approve' : undefined;
    await (revision && step ? api.step(step, revision).catch(() => undefined) : sleep(100));
  }

  isArmed = false;
  for (const write of ['refs/heads/veranda-pr/', '/pulls ', '/statuses/', '/merge ', 'veranda-records'])
    expect(kills.join('\n')).toContain(write);
  expect(kills.length).toBeGreaterThanOrEqual(12);
  expect(await remote.pullRequests()).toMatchObject([{ state: 'merged' }]);
  expect(git(remote.folder, 'tag', '--points-at', 'main')).toBe('web/v1');
  expect(git(remote.folder, 'tag')).toBe('web/v1');
  await server.restart();
  expect(await api.revision(id)).toMatchObject({ revision: 1, pullRequest: { number: 1, state: 'merged' } });
}, 180_000);
