import { generateKeyPairSync, verify } from 'node:crypto';
import { mkdirSync, renameSync } from 'node:fs';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { bareRepository, git, hasProgram, makeCertificate, PROXIED_HOST, startProxy } from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { publish } from '../testing/actions';
import { fileWith, namedCredential, newCache } from '../testing/caches.test.support';
import { gitBackend, listen } from '../testing/git-http-server';
import { githubApiOf } from './github-app';
import { readSecrets, type SecretPlace } from './secrets';
import { credentialsSchema } from './settings';

const MINUTE = 60_000;
const newKey = () =>
  generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
const KEY = newKey();

function isFromApp(jwt: string): boolean {
  const [header, claims = '', signature = ''] = jwt.split('.');
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
  const isCurrent = iat * 1000 <= Date.now() && Date.now() < exp * 1000;
  return (
    iss === 7 &&
    isCurrent &&
    verify('sha256', Buffer.from(`${header}.${claims}`), KEY, Buffer.from(signature, 'base64url'))
  );
}

/** An Enterprise server, where app 7 is installed for the user `team` as installation 42. */
async function github(root = '') {
  const { folder, key, cert } = makeCertificate();
  const asked: string[] = [];
  let issued = 0;
  const server = createServer({ key, cert }, (request, response) => {
    const {
      method,
      url = '',
      headers: { authorization = '' },
    } = request;
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
    if (!url.startsWith('/api/v3/')) {
      const isSignedIn = authorization === `Basic ${btoa(`x-access-token:ghs_${issued}`)}`;
      return isSignedIn ? gitBackend(root)(request, response) : answer(401, {});
    }
    const route = `${method} ${url.slice('/api/v3'.length)}`;
    asked.push(route);
    if (!isFromApp(authorization.replace(/^bearer /i, '')))
      return answer(401, { message: `Not valid: ${authorization}` });
    if (route === 'GET /users/team/installation') return answer(200, { id: 42 });
    if (route !== 'POST /app/installations/42/access_tokens') return answer(404, { message: 'Not Found' });
    return answer(201, { token: `ghs_${++issued}`, expires_at: new Date(Date.now() + 60 * MINUTE) });
  });
  const port = await listen(server);
  const origin = `https://127.0.0.1:${port}`;
  const credential = (app = {}, settings = {}) =>
    namedCredential({
      url: origin,
      caFile: join(folder, 'cert'),
      githubApp: { appId: 7, privateKeyFile: fileWith(KEY), ...app },
      ...settings,
    });
  return { origin, port, asked, credential, url: `${origin}/team/web.git` };
}

describe.skipIf(!hasProgram('openssl'))('a GitHub App', () => {
  it("finds the owner's installation, and uses one token for git and the API", async () => {
    const made = bareRepository();
    const remote = join(dirname(made), 'team', 'web.git');
    mkdirSync(dirname(remote));
    renameSync(made, remote);
    const host = await github(dirname(made));
    const [cache, credential] = [newCache(), host.credential()];
    await publish(cache.openStore({ url: host.url, branch: 'main', directory: '' }, credential), 'web', 'first');
    expect(git(remote, 'tag')).toBe('web/v1');
    expect(await cache.apiAccess(`${host.origin}/team/db`, credential)).toMatchObject({
      account: `installation 42 at ${host.origin}`,
      token: 'ghs_1',
    });
    expect(host.asked).toEqual([
      'GET /orgs/team/installation',
      'GET /users/team/installation',
      'POST /app/installations/42/access_tokens',
    ]);
  });

  it('renews its token before it expires', async () => {
    const host = await github();
    const credential = host.credential({ installationId: 42 });
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const tokens = [];
    for (const minutes of [0, 49, 2]) {
      vi.setSystemTime(Date.now() + minutes * MINUTE);
      tokens.push((await credential.apiAccessTo(host.url))?.token);
    }
    expect(tokens).toEqual(['ghs_1', 'ghs_1', 'ghs_2']);
  });

  it("asks an SSH credential's server, through the proxy", async () => {
    const [host, proxy] = [await github(), await startProxy()];
    onTestFinished(() => {
      proxy.stop();
      vi.unstubAllEnvs();
    });
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    vi.stubEnv('https_proxy', proxy.url);
    const ssh = { url: 'git@git.test:team', sshKeyFile: 'key', knownHostsFile: 'hosts' };
    const credential = host.credential(
      { installationId: 42 },
      { ...ssh, server: `https://${PROXIED_HOST}:${host.port}` },
    );
    expect((await credential.apiAccessTo('git@git.test:team/web'))?.token).toBe('ghs_1');
    expect(proxy.requests).toEqual([`CONNECT ${PROXIED_HOST}:${host.port}`]);
  });

  it('says what is wrong, without its proof and without asking again at once', async () => {
    const host = await github();
    const stranger = host.credential({ privateKeyFile: fileWith(newKey()) });
    const error = await stranger.apiAccessTo(host.url).catch((it: unknown) => it);
    expect(inspect(error, { depth: null })).toContain('(Not valid: bearer [hidden]). Check its id and its private key');
    expect(inspect(error, { depth: null })).not.toContain('eyJ');
    await expect(stranger.secretsFor(host.url)).rejects.toBe(error);
    expect(host.asked).toHaveLength(1);

    await expect(host.credential().apiAccessTo(`${host.origin}/other/web`)).rejects.toThrow('Install it for other.');
    await expect(host.credential({ privateKeyFile: fileWith('no') }).apiAccessTo(host.url)).rejects.toThrow('PEM file');
    await expect(host.credential({}, { caFile: undefined }).apiAccessTo(host.url)).rejects.toThrow(
      /certificate.*caFile/,
    );
  });
});

it('reads an app from the Secret that Flux or Argo CD has', async () => {
  const [settings = expect.unreachable()] = credentialsSchema.parse([
    { name: 'team', url: 'https://git.test', secret: { name: 'app' } },
  ]);
  const data = { githubAppID: btoa('7\n'), githubAppInstallationID: btoa('42'), githubAppPrivateKey: btoa(KEY) };
  const client = { call: async () => ({ data }) } as unknown as SecretPlace['client'];
  expect(await readSecrets(settings, { client, name: 'app', namespace: 'flux' }, 'http')).toEqual({
    app: { appId: '7', installationId: 42, privateKey: KEY.trim() },
  });
});

it.each([
  ['https://github.com', 'https://api.github.com'],
  ['https://example.ghe.com', 'https://api.example.ghe.com'],
  ['https://git.test:8443', 'https://git.test:8443/api/v3'],
])('the API of %s is at %s', (server, api) => expect(githubApiOf(server)).toBe(api));
