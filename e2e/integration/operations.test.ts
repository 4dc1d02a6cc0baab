import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, get, type IncomingMessage } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { gitBackend, listen } from '@veranda/store/testing/git-http-server';
import { bareRepository, git } from '@veranda/testing';
import { expect, it, onTestFinished } from 'vitest';
import { Server } from '../support/server';

const PATIENTLY = { timeout: 60_000 };

/** A server with one draft, on a git host that can be made to hold its requests back. */
async function withSlowHost(config = {}) {
  const remote = bareRepository();
  const backend = gitBackend(dirname(remote));
  let held: (() => void)[] | undefined;
  let only = '';
  const port = await listen(
    createServer((...call) =>
      held && call[0].url?.includes(only) ? held.push(() => backend(...call)) : backend(...call),
    ),
  );
  const server = await Server.start({ config: { polling: { activeSeconds: 600 }, ...config } });
  onTestFinished(() => server.stop('SIGKILL'));
  await server.api.register('slow', { url: `http://127.0.0.1:${port}/${basename(remote)}` });
  const draft = await server.api.create('slow/web/first');
  const host = {
    hold: (service = '') => ([held, only] = [[], service]),
    /** Answers new requests, and never those that it holds. */
    forget: () => (held = undefined),
    asked: () => expect.poll(() => held?.length, PATIENTLY).toBeGreaterThan(0),
    release() {
      for (const answer of held ?? []) answer();
      held = undefined;
    },
  };
  return { server, remote, draft, host };
}

it.runIf(process.platform === 'linux')(
  'finishes a save, once, when the process that runs its git is killed',
  async () => {
    const { server, remote, draft, host } = await withSlowHost();
    host.hold('git-receive-pack');
    const saving = server.api.save(draft, { NOTES: 'Cut off' });
    await host.asked();
    process.kill(server.launcherPid, 'SIGKILL');
    host.forget();
    await saving;
    expect(git(remote, 'show', 'drafts/web/first:web/NOTES')).toBe('Cut off');
    expect(git(remote, 'rev-list', '--count', `${draft.version}..drafts/web/first`)).toBe('1');
  },
);

it.runIf(process.platform === 'linux')('leaves no launcher behind when it is killed', async () => {
  const server = await Server.start();
  const status = `/proc/${server.launcherPid}/status`;
  const isRunning = async () => /^State:\s+[^Z\s]/m.test(await readFile(status, 'utf8').catch(() => ''));
  expect(await isRunning()).toBe(true);
  await server.stop('SIGKILL');
  await expect.poll(isRunning, PATIENTLY).toBe(false);
});

it('finishes a save when told to stop, and is ready again only once it has read its repositories', async () => {
  const { server, remote, draft, host } = await withSlowHost({ shutdownSeconds: 600 });
  const ask = async (path: string) => {
    const answer = await fetch(server.url + path);
    return `${answer.status} ${await answer.text()}`;
  };

  const events = (await fetch(`${server.url}/api/v1/events`)).text().catch(() => undefined);
  host.hold();
  const saving = server.api.save(draft, { NOTES: 'Saved while stopping' });
  await host.asked();
  const stopped = server.stop();
  await events;
  await expect(ask('/readyz')).rejects.toThrow('fetch failed');
  host.release();
  await saving;
  await stopped;
  expect(git(remote, 'show', 'drafts/web/first:web/NOTES')).toBe('Saved while stopping');

  rmSync(join(server.dataDir, 'cache'), { recursive: true });
  host.hold();
  await server.restart();
  expect(await ask('/healthz')).toBe('200 ok\n');
  expect(await ask('/readyz')).toBe('503 reading 1 of 1 repositories\n');
  host.release();
  await expect.poll(() => ask('/readyz'), PATIENTLY).toBe('200 ok\n');
});

it('finishes and records a save whose sender has left, when told to stop', async () => {
  const { server, remote, draft, host } = await withSlowHost({ shutdownSeconds: 600 });
  const leaving = new AbortController();
  host.hold();
  const saving = fetch(`${server.url}/api/v1/revisions/${draft.id}/files`, {
    method: 'PATCH',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ version: draft.version, files: { NOTES: 'Saved unwatched' } }),
    signal: leaving.signal,
  });
  await host.asked();
  leaving.abort();
  await expect(saving).rejects.toThrow('aborted');
  const stopped = server.stop();
  await expect.poll(() => server.log, PATIENTLY).toContain('Stopping');
  host.release();
  await stopped;
  expect(git(remote, 'show', 'drafts/web/first:web/NOTES')).toBe('Saved unwatched');

  await server.restart();
  expect((await server.api.call('GET /activity')).items[0]).toMatchObject({ action: 'Save' });
});

it('counts its work without naming anything, and cuts off a request that outlasts the shutdown', async () => {
  const { server, draft, host } = await withSlowHost({ shutdownSeconds: 0.1 });
  await server.api.revision(draft.id);
  await expect(server.api.revision('slow.web.other')).rejects.toMatchObject({ document: { status: 404 } });

  const metrics = await (await fetch(`${server.url}/metrics`)).text();
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'veranda_http_request_duration_seconds_count{method="GET",route="/revisions/:id",status="200"} 1',
      'veranda_http_request_duration_seconds_count{method="GET",route="/revisions/:id",status="404"} 1',
      'veranda_repositories{state="ready"} 1',
      'veranda_repositories{state="failing"} 0',
      'veranda_renders{state="waiting"} 0',
      'veranda_control_problems 0',
      expect.stringMatching(/^veranda_render_duration_seconds_count\{status="clean"\} [1-9]/),
      expect.stringMatching(/^process_resident_memory_bytes \d/),
    ]),
  );
  expect(metrics).not.toMatch(/slow|first|Tester/);
  // The kubelet and Prometheus call a pod by its address.
  for (const path of ['/healthz', '/readyz', '/metrics']) {
    const headers = { host: 'pod.example.com:7070' };
    const answer = await new Promise<IncomingMessage>((resolve) => get(server.url + path, { headers }, resolve));
    expect(answer.resume().statusCode).toBe(200);
  }

  host.hold();
  const saving = server.api.save(draft, { NOTES: 'Too late' });
  await host.asked();
  const stopped = server.stop();
  await expect(saving).rejects.toMatchObject({ document: { code: 'no-answer' } });
  await stopped;
  expect(server.log).toContain('"unfinished":1');
});
