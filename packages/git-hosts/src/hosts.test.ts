import { createServer, type RequestListener } from 'node:http';
import type { ApiAccess } from '@veranda/store';
import { listen } from '@veranda/store/testing/git-http-server';
import { type HostDouble, startGitHubDouble, startGitLabDouble } from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { hostFinder } from './hosts';
import { accessTo } from './testing/hosts.test.support';

const TOKEN = 'secret-token';
const access = async (): Promise<ApiAccess> => ({ account: 'a', token: TOKEN });

async function serve(listener: RequestListener): Promise<string> {
  return `http://127.0.0.1:${await listen(createServer(listener))}`;
}

async function started(double: Promise<HostDouble>): Promise<HostDouble> {
  onTestFinished(async () => (await double).stop());
  return double;
}

/** Answers in place of the network, and lists what was asked. */
function stubFetch(answer: (url: string) => Response = () => Response.json({ owner: {} })): string[] {
  const asked: string[] = [];
  vi.stubGlobal('fetch', async (url: URL) => {
    asked.push(url.href);
    return answer(url.href);
  });
  onTestFinished(() => void vi.unstubAllGlobals());
  return asked;
}

describe('finding a host', () => {
  it.each([
    ['https://github.com/team/config.git', 'GitHub', 'https://api.github.com/repos/team/config'],
    ['git@github.com:team/config.git', 'GitHub', 'https://api.github.com/repos/team/config'],
    ['ssh://git@ssh.github.com:443/team/config', 'GitHub', 'https://api.github.com/repos/team/config'],
    ['https://acme.ghe.com/team/config', 'GitHub', 'https://api.acme.ghe.com/repos/team/config'],
    ['git@gitlab.com:team/sub/config.git', 'GitLab', 'https://gitlab.com/api/v4/projects/team%2Fsub%2Fconfig'],
    ['https://codeberg.org/team/config', 'Forgejo', 'https://codeberg.org/api/v1/repos/team/config'],
  ])('knows %s by its name', async (url, name, request) => {
    const asked = stubFetch();
    expect((await hostFinder({ clock: Date }).find(url, access))?.name).toBe(name);
    expect(asked).toEqual([request]);
  });

  it('contacts nothing for a folder, another known host, or without a token', async () => {
    const asked = stubFetch();
    const { find } = hostFinder({ clock: Date });
    const others = ['https://dev.azure.com/o/p/_git/r', 'git@bitbucket.org:team/r.git', 'https://github.com/a/%2e%2e'];
    for (const url of ['/srv/git/config.git', 'file:///srv/git/config', 'no address', ...others]) {
      expect(await find(url, access)).toBeUndefined();
    }
    expect(await find('https://github.com/team/config', async () => undefined)).toBeUndefined();
    expect(asked).toEqual([]);
  });

  it('looks for the host of an SSH address on HTTPS, and tells Forgejo by its version', async () => {
    const asked = stubFetch((url) =>
      Response.json({ version: '11.0.1+gitea-1.22.0' }, { status: url.includes('/v1/') ? 200 : 404 }),
    );
    const host = await hostFinder({ clock: Date }).find('ssh://git@git.example.com:2222/team/config.git', access);
    expect(host).toMatchObject({ kind: 'gitea', name: 'Forgejo' });
    expect(asked.at(-1)).toBe('https://git.example.com/api/v1/repos/team/config');
  });

  it('finds GitLab below a path, with subgroups, also for an SSH address', async () => {
    const double = await started(startGitLabDouble({ subPath: '/tools/gitlab' }));
    const { url } = await double.createRepository('sites/eu/config');
    const { find } = hostFinder({ clock: Date });
    expect(await (await find(url, accessTo(double)))?.listOpen('main')).toEqual([]);
    const withServer = async (): Promise<ApiAccess> => ({ ...(await accessTo(double)()), server: `${double.server}/` });
    expect((await find('git@git.example.com:dev/sites/eu/config.git', withServer))?.kind).toBe('gitlab');
  });

  it('probes a server once, and keeps its hosts', async () => {
    const double = await started(startGitHubDouble());
    const repositories = await Promise.all([1, 2, 3].map(() => double.createRepository()));
    const { find } = hostFinder({ clock: Date });
    const all = (): Promise<unknown[]> => Promise.all(repositories.map(({ url }) => find(url, accessTo(double))));
    const [first, again] = [await all(), await all()];
    expect(first[0]).toMatchObject({ name: 'GitHub Enterprise Server' });
    expect(again[0]).toBe(first[0]);
    expect(double.requests.total).toBe(1 + 3);
  });

  it('remembers that a token was refused, until there is another', async () => {
    const double = await started(startGitHubDouble());
    const { url } = await double.createRepository();
    const { find } = hostFinder({ clock: Date });
    const withToken = (token: string) => async (): Promise<ApiAccess> => ({ account: 'a', token });
    for (const _ of [1, 2]) expect(await find(url, withToken('deploy-token'))).toBeUndefined();
    expect(double.requests.total).toBe(2);
    expect(await find(url, withToken(double.tokens.veranda))).toBeDefined();
  });

  it('remembers a server of another kind, which is never shown the token', async () => {
    const seen: unknown[] = [];
    const server = await serve(({ headers }, response) => {
      seen.push(headers.authorization);
      response.end('<html>Welcome</html>');
    });
    const { find } = hostFinder({ clock: Date });
    for (const name of ['a', 'b']) expect(await find(`${server}/team/${name}.git`, access)).toBeUndefined();
    expect(seen).toEqual([undefined, undefined, undefined]);
  });

  it.each(['drops the connection', 'is behind a gateway that fails'])('tries again soon if it %s', async (fault) => {
    let [now, isDown] = [0, true];
    const server = await serve((request, response) => {
      if (!isDown) response.writeHead(request.url?.startsWith('/api/v1') ? 200 : 404).end('{"version":"1.25.5"}');
      else if (fault.startsWith('drops')) request.socket.destroy();
      else response.writeHead(503).end();
    });
    const { find } = hostFinder({ clock: { now: () => now } });
    await expect(find(`${server}/team/config`, access)).rejects.toMatchObject({ code: 'host-unknown' });
    [now, isDown] = [10_000, false];
    expect((await find(`${server}/team/config`, access))?.name).toBe('Gitea');
  });
});

describe('the token', () => {
  /** A GitHub that has every repository, and answers for its pull requests as told. */
  const github = (answer: RequestListener): Promise<string> =>
    serve((request, response) => {
      response.setHeader('x-github-enterprise-version', '3.19.0');
      if (/pulls|graphql/.test(request.url ?? '')) answer(request, response);
      else response.end('{"owner":{}}');
    });
  const failureOf = async (server: string): Promise<Error> => {
    const host = await hostFinder({ clock: Date }).find(`${server}/a/b`, access);
    return host?.listOpen('main').catch((error) => error);
  };

  it('follows no redirect, and no link to another server', async () => {
    const visit = vi.fn<RequestListener>((_request, response) => void response.end('[]'));
    const other = await serve(visit);
    const moved = await github((_request, response) => response.writeHead(301, { location: other }).end());
    expect(await failureOf(moved)).toMatchObject({ code: 'host-refused', message: expect.stringMatching(/moved/) });
    const linked = await github((_, response) => response.writeHead(200, { link: `<${other}>; rel="next"` }).end('[]'));
    expect(await failureOf(linked)).toMatchObject({ code: 'host-unreachable' });
    expect(visit).not.toHaveBeenCalled();
  });

  it.each([403, 500])('is masked where an answer with status %d repeats it', async (status) => {
    const server = await github(({ headers }, response) =>
      response.writeHead(status).end(JSON.stringify({ message: `Not for ${headers.authorization}` })),
    );
    const error = await failureOf(server);
    expect(error.message).toContain('Not for Bearer ***');
    expect(JSON.stringify(error)).not.toContain(TOKEN);
  });

  it('is not quoted when it cannot be a header', async () => {
    const { find } = hostFinder({ clock: Date });
    const server = await github((_request, response) => response.end('[]'));
    const error = await find(`${server}/a/b`, async () => ({ account: 'a', token: `${TOKEN}\nx` })).catch((e) => e);
    expect(error.message).toMatch(/malformed/);
    expect(error.stack).not.toContain(TOKEN);
  });

  it('goes to Gitea as a password if it has a user name', async () => {
    const server = await serve(({ url, headers }, response) => {
      const isKnown = url === '/api/v1/version' || headers.authorization === `Basic ${btoa(`dev:${TOKEN}`)}`;
      response.writeHead(isKnown ? 200 : 401).end('{"version":"1.25.5"}');
    });
    const withName = async (): Promise<ApiAccess> => ({ account: 'a', username: 'dev', token: TOKEN });
    expect((await hostFinder({ clock: Date }).find(`${server}/a/b`, withName))?.kind).toBe('gitea');
  });

  it('is not sent once its credential names another server', async () => {
    const visit = vi.fn<RequestListener>((_request, response) => void response.end('[]'));
    let server = await github(visit);
    const find = hostFinder({ clock: Date }).find;
    const host = await find('git@git.example.com:a/b', async () => ({ account: 'a', token: TOKEN, server }));
    server = await github(visit);
    await expect(host?.listOpen('main')).rejects.toMatchObject({ code: 'host-refused' });
    expect(visit).not.toHaveBeenCalled();
  });

  it('gets no answer from a sign-in page', async () => {
    const server = await github((_request, response) => response.end('<html>Sign in</html>'));
    expect(await failureOf(server)).toMatchObject({ code: 'host-unreachable' });
  });
});
