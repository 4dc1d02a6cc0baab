import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { dirname, join } from 'node:path';
import { bareRepository, git, hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { draft, move, outcome, packageWith, propose, publish, summary, writeTo } from '../testing/actions';
import { newCache, storeOn, writeScript } from '../testing/caches.test.support';
import { gitBackend, listen, runBackend } from '../testing/git-http-server';

/** Serves a new repository. `intercept` answers a request itself by returning true. */
async function serve(intercept: (...args: Parameters<RequestListener>) => boolean = () => false) {
  const remote = bareRepository();
  const backend = gitBackend(dirname(remote));
  const port = await listen(createServer((...args) => intercept(...args) || backend(...args)));
  return { remote, url: `http://127.0.0.1:${port}/remote.git` };
}

function cacheWith(config: string, env = {}, timeoutMs?: number) {
  const file = join(scratchFolder(), 'config');
  writeFileSync(file, config);
  return newCache({ timeoutMs, env: { GIT_CONFIG_GLOBAL: file, GIT_CONFIG_NOSYSTEM: '1', no_proxy: '*', ...env } });
}

describe('over HTTP', () => {
  it("signs in through the user's credential helper, never prompts, and names each failure", async () => {
    const { remote, url } = await serve(({ headers }, response) => {
      if (headers.authorization === `Basic ${btoa('me:right')}`) return false;
      return Boolean(response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end());
    });
    const home = scratchFolder();
    const signedIn = (password: string) =>
      cacheWith(
        `[credential]\nhelper = ${writeScript(join(home, password), `echo username=me; echo password=${password}`)}`,
      );
    await publish(storeOn(url, signedIn('right')), 'web', 'first');
    expect(git(remote, 'tag')).toBe('web/v1');

    const prompt = writeScript(join(home, 'prompt'), `touch ${home}/prompted`);
    const anonymous = cacheWith(`[core]\naskPass = ${prompt}`, { GIT_ASKPASS: prompt, SSH_ASKPASS: prompt });
    expect(await outcome(storeOn(url, anonymous).list())).toBe('missing-credentials');
    expect(existsSync(join(home, 'prompted'))).toBe(false);
    expect(await outcome(storeOn(url, signedIn('wrong')).list())).toBe('bad-credentials');
    expect(await outcome(storeOn(`${url}x`, signedIn('right')).list())).toBe('repository-not-found');
  });

  it('tells a closed port from a silent server', async () => {
    const closed = createServer();
    const port = await listen(closed);
    closed.close();
    expect(await outcome(storeOn(`http://127.0.0.1:${port}/a`, cacheWith('')).list())).toBe('host-unreachable');
    const { url } = await serve(() => true);
    expect(await outcome(storeOn(url, cacheWith('', {}, 300)).list())).toBe('timeout');
  });

  it('polls with one request while nothing has changed', async () => {
    const requests: string[] = [];
    const { url } = await serve((request) => !requests.push(`${request.method} ${request.url}`));
    const store = storeOn(url, cacheWith(''));
    await publish(store, 'web', 'first');
    requests.length = 0;
    await Promise.all([store.refresh(), store.refresh(), store.refresh()]);
    expect(requests).toEqual(['GET /remote.git/info/refs?service=git-upload-pack']);
  });

  it.skipIf(!hasProgram('openssl'))('refuses a certificate until git is told to trust it', async () => {
    const [remote, folder] = [bareRepository(), scratchFolder()];
    const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=127.0.0.1'.split(' ');
    execFileSync('openssl', [...request, '-addext', 'subjectAltName=IP:127.0.0.1'], { cwd: folder, stdio: 'pipe' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
    const url = `https://127.0.0.1:${await listen(createTlsServer({ key, cert }, gitBackend(dirname(remote))))}/remote`;
    expect(await outcome(storeOn(url, cacheWith('')).list())).toBe('untrusted-certificate');
    expect(await storeOn(url, cacheWith('', { GIT_SSL_CAINFO: join(folder, 'cert') })).list()).toEqual([]);
  });
});

describe('when the connection dies during a push', () => {
  it.each([
    ['after it landed', 'done', 'web/v1'],
    ['before it landed', 'done', 'web/v1'],
    ['after it landed, and stays down', 'outcome-unknown', 'web/v1'],
    ['before it landed, every time', 'outcome-unknown', ''],
  ])('%s, the answer is %s', async (when, expected, tags) => {
    let state: 'up' | 'cutting' | 'down' = 'up';
    const { remote, url } = await serve((request) => {
      if (state === 'down') return Boolean(request.socket.destroy());
      if (state === 'up' || !request.url?.endsWith('/git-receive-pack')) return false;
      if (!when.includes('every time')) state = when.includes('stays down') ? 'down' : 'up';
      const landing = when.startsWith('after') ? runBackend(dirname(remote), request) : Promise.resolve();
      return Boolean(landing.then(() => request.socket.destroy()));
    });
    const store = storeOn(url, cacheWith(''));
    const proposed = await propose(store, 'web', 'first');
    state = 'cutting';
    expect(await outcome(move(store, proposed, 'Published'))).toBe(expected);
    expect(git(remote, 'tag')).toBe(tags);
    expect(await summary(store)).toContain(expected === 'done' ? 'web first 1 Published' : 'web first 0 Proposed');
  });
});

describe('a save', () => {
  it('asks the remote for nothing but its push', async () => {
    const requests: string[] = [];
    const { url } = await serve((request) => !requests.push(`${request.url}`));
    const store = storeOn(url, cacheWith(''));
    const write = writeTo(await draft(store, 'web', 'first'));
    requests.length = 0;
    await store.save({ ...write, files: packageWith('new') });
    expect(requests).toEqual(['/remote.git/info/refs?service=git-receive-pack', '/remote.git/git-receive-pack']);
  });

  it.each([
    ['before the push', 'host-unreachable', false],
    ['once the push has landed', 'outcome-unknown', true],
  ])('to a host that goes down %s is answered with %s', async (_when, expected, lands) => {
    let state: 'up' | 'cutting' | 'down' = 'up';
    const { remote, url } = await serve((request) => {
      if (state === 'down') return Boolean(request.socket.destroy());
      if (state === 'up' || !request.url?.endsWith('/git-receive-pack')) return false;
      state = 'down';
      return Boolean(runBackend(dirname(remote), request).then(() => request.socket.destroy()));
    });
    const store = storeOn(url, cacheWith(''));
    const write = writeTo(await draft(store, 'web', 'first'));
    state = lands ? 'cutting' : 'down';
    expect(await outcome(store.save({ ...write, files: packageWith('new') }))).toBe(expected);
    expect(git(remote, 'show', 'drafts/web/first:web/notes.txt') === 'new').toBe(lands);
  });
});
