import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { outcome } from '../testing/actions';
import { fileWith, namedCredential, newCache, writeScript } from '../testing/caches.test.support';

const CA = '-----BEGIN CERTIFICATE-----';
const WEB = 'https://git.test/team/web.git';
const SSH = 'ssh://git@git.test:2222/team/web.git';

describe('a named credential', () => {
  const forSsh = (settings: object) =>
    namedCredential({
      url: SSH,
      sshKeyFile: fileWith('PRIVATE KEY-----'),
      knownHostsFile: fileWith('host'),
      ...settings,
    });

  it('gives its token and authority, only under its address', async () => {
    const credential = namedCredential({
      url: 'https://git.test/team',
      tokenFile: fileWith('t\n'),
      caFile: fileWith(CA),
    });
    expect(await newCache().apiAccess(WEB, credential)).toEqual({ account: 'credential team', token: 't', ca: CA });
    expect(await outcome(newCache().apiAccess('https://git.test/other/web', credential))).toBe(
      'credential-not-allowed',
    );
  });

  it('gives nothing without a token', async () => {
    expect(await newCache().apiAccess(WEB, namedCredential({ url: WEB, caFile: fileWith(CA) }))).toBeUndefined();
    expect(await newCache().apiAccess(SSH, forSsh({}))).toBeUndefined();
  });

  it.each([
    [undefined, 'https://git.test'],
    ['https://code.test:3000/git/', 'https://code.test:3000/git'],
  ])('for SSH with the server %s has a token for %s, which git does not get', async (given, server) => {
    const credential = forSsh({ tokenFile: fileWith('t'), server: given });
    expect(await newCache().apiAccess(SSH, credential)).toMatchObject({ token: 't', server });
    expect(Object.keys(await credential.secretsFor(SSH))).toEqual(['sshKey', 'knownHosts']);
  });

  it('for SSH still serves git when its token is lost', async () => {
    const credential = forSsh({ tokenFile: join(scratchFolder(), 'gone') });
    expect(await outcome(newCache().apiAccess(SSH, credential))).toBe('unreadable-credential');
    expect(await credential.secretsFor(SSH)).toMatchObject({ knownHosts: 'host' });
  });
});

describe("the user's own git", () => {
  function userWith(answer: string, settings = '', env = {}) {
    const log = fileWith('');
    const helper = writeScript(join(scratchFolder(), 'helper'), `echo $(cat) >> ${log}; printf '${answer}'`);
    const config = join(scratchFolder(), 'config');
    writeFileSync(config, `[credential]\nhelper = ${helper}\n${settings}`);
    const cache = newCache({
      env: { GIT_CONFIG_GLOBAL: config, GIT_CONFIG_NOSYSTEM: '1', GIT_SSL_CAINFO: undefined, ...env },
    });
    return { cache, questions: () => readFileSync(log, 'utf8').split('\n').slice(0, -1) };
  }
  const LOGIN = 'username=me\\npassword=p=1\\n';

  it('is asked once for all repositories of a host, also for those over SSH', async () => {
    const { cache, questions } = userWith(LOGIN, '[credential "https://other.test"]\nuseHttpPath = true');
    const access = { account: 'git at git.test', username: 'me', token: 'p=1' };
    expect(await Promise.all([WEB, 'https://git.test/db', SSH].map((url) => cache.apiAccess(url)))).toEqual([
      access,
      access,
      { ...access, server: 'https://git.test' },
    ]);
    expect(questions()).toEqual([expect.stringContaining('protocol=https host=git.test')]);
  });

  it.each(['useHttpPath = true', '[credential "https://git.test/team"]\nusername = me'])(
    'is asked for each repository with %j',
    async (settings) => {
      const { cache, questions } = userWith(LOGIN, settings);
      for (const url of [WEB, 'https://git.test/db', WEB]) await cache.apiAccess(url);
      expect(questions()).toHaveLength(2);
    },
  );

  it('is not asked again when it has nothing, nor for a folder or an address with two readings', async () => {
    const { cache, questions } = userWith('');
    for (const url of [WEB, WEB, '/srv/web.git', 'https://other.test\\@third.test/web']) {
      expect(await cache.apiAccess(url)).toBeUndefined();
    }
    expect(questions()).toHaveLength(1);
  });

  it('may keep a token as the name', async () => {
    const { cache } = userWith('username=t\\npassword=x-oauth-basic\\n');
    expect(await cache.apiAccess(WEB)).toEqual({ account: 'git at git.test', token: 't' });
  });

  it('names the authority for the address', async () => {
    const settings = `[http "https://git.test"]\nsslCAInfo = ${fileWith(CA)}`;
    const { cache } = userWith(LOGIN, settings);
    expect((await cache.apiAccess(WEB))?.ca).toBe(CA);
    expect(await cache.apiAccess('https://other.test/web')).toMatchObject({ ca: undefined });
    expect((await userWith(LOGIN, settings, { GIT_SSL_CAINFO: fileWith('other') }).cache.apiAccess(WEB))?.ca).toBe(
      'other',
    );
  });
});
