import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { dirname, join } from 'node:path';
import { bareRepository, findProgram, git, scratchFolder } from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { outcome, publish } from '../testing/actions';
import { newCache, writeScript } from '../testing/caches.test.support';
import { gitBackend, listen } from '../testing/git-http-server';
import { GitCredentials } from './git-credentials';
import { covers } from './scope';
import { credentialsSchema } from './settings';

const TOKEN = 'a-very-secret-token';
const HEADER = btoa(`x-access-token:${TOKEN}`);

function credentialsFor(url: string, { token = TOKEN, ignoresUnknown = false } = {}) {
  const tokenFile = join(scratchFolder(), 'token');
  writeFileSync(tokenFile, token);
  const all = credentialsSchema.parse([{ name: 'team', url, tokenFile }]);
  return new GitCredentials(all, { placeOf: () => expect.unreachable(), ignoresUnknown });
}

/** A host with one repository, which notes the Authorization of every request. */
async function host(answer?: RequestListener) {
  const remote = bareRepository();
  const seen: (string | undefined)[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    (answer ?? gitBackend(dirname(remote)))(request, response);
  });
  const origin = `http://127.0.0.1:${await listen(server)}`;
  return { remote, seen, origin, where: { url: `${origin}/remote.git`, branch: 'main', directory: '' } };
}

describe('the addresses under a credential', () => {
  it.each([
    ['https://git.test/team', 'https://git.test/team/web.git'],
    ['https://git.test/team/', 'https://me@GIT.test:443/team/group/web'],
    ['https://git.test', 'https://git.test/any/web'],
    ['https://git.test/team/web.git', 'https://git.test/team/web'],
    ['https://git.test/My%20Project', 'https://git.test/My%20Project/_git/web'],
    ['https://github.com/Team', 'https://github.com/team/web'],
    ['ssh://git@git.test/team', 'git@git.test:team/web.git'],
    ['git@git.test:/srv/git', 'git@git.test:/srv/git/web.git'],
  ])('%s covers %s', (scope, url) => expect(covers(scope, url)).toBe(true));

  it.each([
    'http://git.test/team/web',
    'ssh://git@git.test/team/web',
    'https://git.test:8443/team/web',
    'https://git.test.other.test/team/web',
    'https://git.test@other.test/team/web',
    'https://other.test#@git.test/team/web',
    'https://other.test?@git.test/team/web',
    'https://other.test\\@git.test/team/web',
    'https://other.test%2f@git.test/team/web',
    'https://git.test/teammate/web',
    'https://git.test/Team/web',
    'https://git.test/team/../other/web',
    'https://git.test/team/%2e%2e/other/web',
    'https://git.test/team/%252e%252e/other/web',
    'https://git.test/team/..;/other/web',
    'https://git.test/team/..%5cother/web',
    '/team/web',
    'nonsense',
  ])('https://git.test/team does not cover %s', (url) => expect(covers('https://git.test/team', url)).toBe(false));
});

describe('a token', () => {
  it("goes to its own host whatever git's configuration says, and into no command line, helper or file", async () => {
    const [own, other] = [await host(), await host()];
    const [home, temporary] = [scratchFolder(), scratchFolder()];
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    writeScript(join(home, 'git'), `echo "$@" >> ${home}/commands; exec ${findProgram('git')} "$@"`);
    const rule = `[url "${other.origin}"]\ninsteadOf = ${own.origin}\npushInsteadOf = ${own.origin}\n`;
    const helper = `[credential]\nhelper = ${writeScript(join(home, 'helper'), `touch ${home}/asked`)}\n`;
    writeFileSync(join(home, '.gitconfig'), rule + helper);
    const config = join(home, '.gitconfig');
    const cache = newCache({
      env: {
        PATH: `${home}:${process.env.PATH}`,
        HOME: home,
        GIT_CONFIG_GLOBAL: config,
        GIT_CONFIG_SYSTEM: config,
        GIT_CONFIG_COUNT: '1',
        GIT_CONFIG_KEY_0: 'include.path',
        GIT_CONFIG_VALUE_0: config,
      },
    });
    await publish(cache.openStore(own.where, credentialsFor(own.origin).named('team')), 'web', 'first');
    expect(git(own.remote, 'tag')).toBe('web/v1');
    expect(new Set(own.seen)).toEqual(new Set([`Basic ${HEADER}`]));
    expect(other.seen).toEqual([]);
    const commands = readFileSync(join(home, 'commands'), 'utf8');
    expect(commands).toContain(' push ');
    expect(commands).not.toMatch(new RegExp(`${TOKEN}|${HEADER}`));
    expect(existsSync(join(home, 'asked'))).toBe(false);
    expect(readdirSync(temporary)).toEqual([]);

    // Without the credential the rule applies, and nothing that the credential fetched is shown.
    expect(await cache.openStore(own.where).list()).toEqual([]);
    expect(new Set(other.seen)).toEqual(new Set([undefined]));
  });

  it('follows neither a redirect nor a repository that names it for another host', async () => {
    const other = await host();
    const own = await host(({ url }, response) => response.writeHead(302, { Location: other.origin + url }).end());
    const credentials = credentialsFor(own.origin);
    const cache = newCache();
    const listing = ({ where }: typeof own) =>
      outcome(cache.openStore(where, credentials.of({ name: 'web', url: where.url, credential: 'team' })).list());
    expect(await listing(own)).toBe('redirected');
    expect(await listing(other)).toBe('credential-not-allowed');
    expect(await outcome(cache.openStore(other.where, credentials.named('team')).list())).toBe(
      'credential-not-allowed',
    );
    expect(other.seen).toEqual([]);
  });

  it('is hidden where a host repeats it', async () => {
    const own = await host(({ headers }, response) =>
      response.writeHead(400, { 'Content-Type': 'text/plain' }).end(`No: ${headers.authorization}, ${TOKEN}.\n`),
    );
    const store = newCache().openStore(own.where, credentialsFor(own.origin).named('team'));
    await expect(store.list()).rejects.toThrow('No: Basic [hidden], [hidden].');
  });

  it.each([
    ['\n', 'is empty'],
    ['one\ntwo', 'one line'],
    ['t\0o\0', 'UTF-8'],
  ])('is refused if its file holds %j', async (token, fault) => {
    const credential = credentialsFor('https://git.test', { token }).named('team');
    await expect(credential.secretsFor('https://git.test/web')).rejects.toThrow(fault);
  });
});

it("leaves an unknown name to the user's own git, but not on a shared server", async () => {
  const use = { name: 'web', url: 'https://git.test/web', credential: 'elsewhere' };
  expect(credentialsFor('https://git.test', { ignoresUnknown: true }).of(use)).toBeUndefined();
  await expect(credentialsFor('https://git.test').of(use)?.secretsFor(use.url)).rejects.toThrow('no credential named');
});

it.each([
  [{ url: '/srv/git', tokenFile: 't' }, 'Give an HTTPS or SSH address'],
  [{ url: 'https://git.test' }, 'Add `tokenFile`'],
  [{ url: 'git@git.test:team', sshKeyFile: 'k' }, '`knownHostsFile`'],
  [{ url: 'https://git.test', tokenFile: 't', sshKeyFile: 'k' }, 'of no use'],
])('refuses the settings %j', (settings, fault) => {
  expect(credentialsSchema.safeParse([{ name: 'team', ...settings }]).error?.message).toContain(fault);
});
