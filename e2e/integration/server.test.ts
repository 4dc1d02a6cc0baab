import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { topics } from '@veranda/api';
import { filesFromTexts, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { refusal } from '../support/refusal';
import { WEB } from '../support/samples';
import { Server, VERANDA } from '../support/server';

let server: Server;
beforeAll(async () => {
  server = await Server.start();
});
afterAll(() => server.stop());

const veranda = (...args: string[]) =>
  spawnSync(process.execPath, [VERANDA, ...args], { encoding: 'utf8', timeout: 60_000 });

function catalog(...names: string[]) {
  const remote = bareRepository();
  const files = names.flatMap((name) => Object.entries(WEB).map(([path, text]) => [`${name}/${path}`, text]));
  pushFolder(remote, '', filesFromTexts(Object.fromEntries(files)));
  return remote;
}

describe('registering', () => {
  it('names the cause of each failure, and registers nothing', async () => {
    const url = catalog('web');
    const { api } = server;
    const names = async () => (await api.call('GET /repositories')).items.map(({ name }) => name);
    const before = await names();
    await expect(api.register('bad', { url: join(url, 'nowhere') })).rejects.toThrow(/nowhere/);
    await expect(api.register('bad', { url, branch: 'release' })).rejects.toThrow(/release[\s\S]*main/);
    await expect(api.register('bad', { url: '--upload-pack=x' })).rejects.toMatchObject(refusal(400, 'bad-address'));
    await expect(api.register('Bad Name', { url })).rejects.toMatchObject(refusal(400, 'bad-repository', 'lower-case'));
    await expect(api.register('bad', { url, directory: '../up' })).rejects.toMatchObject(
      refusal(400, 'bad-repository'),
    );
    await api.register('good', { url });
    await expect(api.register('good')).rejects.toMatchObject(refusal(409, 'name-taken'));
    await expect(api.register('twin', { url: `file://${url}` })).rejects.toMatchObject(
      refusal(409, 'already-registered'),
    );
    await api.call('DELETE /repositories/:name', { params: { name: 'good' } });
    expect(await names()).toEqual(before);
  });

  it('lists a directory in pages, and searches it', async () => {
    await server.api.register('paged', {
      url: catalog('team/a', 'team/b', 'team/deep/c', 'outside'),
      directory: '/team/',
    });
    const first = await server.api.call('GET /revisions', { query: { repository: 'paged', limit: 2 } });
    const second = await server.api.call('GET /revisions', {
      query: { repository: 'paged', limit: 2, cursor: first.nextCursor! },
    });
    expect([...first.items, ...second.items].map((item) => item.package)).toEqual(['a', 'b', 'deep/c']);
    expect(second).toMatchObject({ total: 3, nextCursor: null });
    expect((await server.api.call('GET /packages', { query: { q: 'DEEP server' } })).items).toMatchObject([
      { package: 'deep/c' },
    ]);
  });

  it('announces a push by someone else, and marks a repository that has gone', async () => {
    const url = await server.api.register('live', { url: catalog('web') });
    const stream = await fetch(`${server.url}/api/v1/events`);
    pushFolder(url, 'api', filesFromTexts(WEB));
    let received = '';
    for await (const chunk of stream.body!.pipeThrough(new TextDecoderStream())) {
      received += chunk;
      if (received.includes('{"type":"revisions","repository":"live"}')) break;
    }
    rmSync(url, { recursive: true });
    const repository = await server.api.call('POST /repositories/:name/refresh', { params: { name: 'live' } });
    expect(repository).toMatchObject({ state: 'failing', packageCount: 2 });
  });

  it('follows a control repository that is edited by hand, where a bad object costs only itself', async () => {
    const control = bareRepository();
    const object = (name: string, repo: string) =>
      `apiVersion: config.porch.kpt.dev/v1alpha1\nkind: Repository\nmetadata: {name: ${name}}\nspec: {git: {repo: "${repo}"}}\n`;
    const text =
      `\uFEFF# ours\n${[object('good', catalog('web')), object('odd', 'ext::x'), object('empty', '')].join('---\n')}`.replaceAll(
        '\n',
        '\r\n',
      );
    pushFolder(control, '', filesFromTexts({ 'all.yaml': text }));
    const team = await Server.start({ config: { control: { url: control } } });
    try {
      expect((await team.api.call('GET /session')).problems).toEqual([expect.stringContaining('all.yaml:14: ')]);
      expect(await team.api.call('GET /repositories/:name', { params: { name: 'good' } })).toMatchObject({
        state: 'ready',
      });
      expect(await team.api.call('GET /repositories/:name', { params: { name: 'odd' } })).toMatchObject({
        state: 'failing',
      });
      await team.api.call('DELETE /repositories/:name', { params: { name: 'odd' } });
      expect(git(control, 'show', 'main:all.yaml')).toBe(text.replace(/---\r\n[^-]*odd[^-]*/, '').trimEnd());
    } finally {
      await team.stop();
    }
  });
});

describe('HTTP', () => {
  const statusWith = (headers: Record<string, string>) =>
    new Promise<IncomingMessage>((resolve) => get(`${server.url}/api/v1/session`, { headers }, resolve)).then(
      (answer) => answer.resume().statusCode,
    );

  it('refuses a foreign Host or Origin', async () => {
    expect(await statusWith({ origin: server.url })).toBe(200);
    for (const headers of [
      { host: 'example.com' },
      { host: '127.0.0.1.example.com' },
      { origin: 'https://example.com' },
      { origin: 'null' },
    ]) {
      expect(await statusWith(headers), JSON.stringify(headers)).toBe(403);
    }
  });

  it('answers bad requests with problem details', async () => {
    const post = (body: string) =>
      fetch(`${server.url}/api/v1/repositories`, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body,
      });
    for (const answer of [
      await post('{'),
      await post('{"name": 1}'),
      await fetch(`${server.url}/api/v1/revisions?limit=1001`),
    ]) {
      expect(answer.headers.get('Content-Type')).toContain('application/problem+json');
      expect(await answer.json()).toMatchObject({ status: 400, code: 'bad-request' });
    }
  });

  it('describes every route in its OpenAPI document', async () => {
    const { paths } = await server.api.call('GET /openapi.json');
    const described = Object.entries(paths as object).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    const keys = Object.values(topics).flatMap(Object.keys);
    expect(described.sort()).toEqual(keys.map((key) => key.replace(/:(\w+)/g, '{$1}')).sort());
    const ids = Object.values(paths as object).flatMap((methods) =>
      Object.values<{ operationId: string }>(methods).map(({ operationId }) => operationId),
    );
    expect(new Set(ids).size).toBe(keys.length);
    expect(ids).toEqual(
      expect.arrayContaining([
        'getRepositories',
        'getRepository',
        'getRevisionUpstreamVersions',
        'postRevisionPatchCheck',
      ]),
    );
  });
});

describe('the demo', () => {
  it('is ready on first start, survives a deleted cache, and stays removed', async () => {
    const demo = await Server.start({ demo: true });
    try {
      await demo.stop();
      rmSync(join(demo.dataDir, 'cache'), { recursive: true });
      await demo.restart();
      await demo.api.revision('demo-blueprints.storefront.first');
      const query = { to: 'demo-blueprints.storefront.release-2-4' };
      const preview = await demo.api.call('GET /revisions/:id/upgrade', {
        params: { id: 'demo-sites.lisbon.storefront.first' },
        query,
      });
      expect(preview.items).toHaveLength(3);
      expect((await demo.api.call('GET /inbox', { query: { wait: 'true' } })).items.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(['review', 'upgrade']),
      );
      await demo.api.call('DELETE /demo');
      await demo.restart();
      expect((await demo.api.call('GET /repositories')).items).toEqual([]);
      expect(existsSync(join(demo.dataDir, 'demo'))).toBe(false);
    } finally {
      await demo.stop();
    }
  });
});

describe('the command line', () => {
  it('has help and a version', () => {
    expect(veranda('--version').stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
    expect(veranda('--help').stdout).toMatch(/serve[\s\S]*render[\s\S]*build[\s\S]*merge/);
    expect(veranda('merge', '--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('--prefer') });
  });

  it('tells a usage error of merge from a conflict', () => {
    expect(veranda('merge', 'only-one').status).toBe(2);
  });

  it('renders in place', () => {
    const folder = scratchFolder();
    for (const [path, text] of Object.entries(WEB)) writeFileSync(join(folder, path), text.replace('"1.0"', '"1.1"'));
    expect(veranda('render', folder).status).toBe(0);
    expect(textsOf(readFolder(folder))['deployment.yaml']).toBe(WEB['deployment.yaml'].replace('web:1.0', 'web:1.1'));
  });

  it('refuses to start on a taken port, beyond loopback, or with a bad setting', () => {
    const config = join(scratchFolder(), 'config.yaml');
    writeFileSync(config, 'demo: false\nprot: 1\n');
    const serve = (...flags: string[]) => veranda('--data-dir', scratchFolder(), ...flags);
    expect(serve('--port', new URL(server.url).port)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('is in use'),
    });
    expect(serve('--host', '0.0.0.0')).toMatchObject({ status: 1, stderr: expect.stringContaining('loopback only') });
    expect(serve('--config', config)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('config.yaml:2: prot: This is not a setting'),
    });
  });
});
