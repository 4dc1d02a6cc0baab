import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringAt } from '@veranda/krm';
import type { GitCredential, Secrets } from '@veranda/store';
import {
  chartArchive,
  hasProgram,
  REGISTRY_LOGIN,
  type Registry,
  scratchFolder,
  scratchFolderWith,
  startChartRepository,
  startRegistry,
  startWebHost,
} from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { chartFiles, documentsIn, openChart, openHelm, realHelm } from '../helm.test.support';
import { sha256 } from './chart-cache';

const BASIC = `Basic ${btoa(`${REGISTRY_LOGIN.username}:${REGISTRY_LOGIN.password}`)}`;

function signedIn(scope: string, secrets: Secrets = REGISTRY_LOGIN) {
  const credential: GitCredential = {
    name: 'charts',
    secretsFor: async (url) => (url.startsWith(`${scope}/`) ? secrets : Promise.reject(new Error('Not covered'))),
    apiAccessTo: async () => undefined,
  };
  return { chartCredential: () => credential };
}

async function repositoryWith(versions: readonly string[], authorization?: string) {
  const repository = await startChartRepository(authorization);
  onTestFinished(repository.stop);
  for (const version of versions) repository.publish(chartFiles({ name: 'web', version }));
  const asked = () => repository.requests.splice(0).map(({ path }) => path);
  return { ...repository, asked, address: { repo: repository.url, name: 'web' } };
}

describe.skipIf(!hasProgram('helm', 'tar'))('a chart repository', () => {
  it('gives the version that Helm takes for each range', async () => {
    const { url, address } = await repositoryWith([
      '0.9.0',
      '1.0.0',
      '1.2.0',
      '1.2.5',
      '1.10.0',
      'v1.11.0',
      '2.0.0-rc.1',
      '0.8',
    ]);
    const ranges = [
      '',
      '1.2',
      '~1.2.0',
      '>=1.0.0, <1.10',
      '>= 1.0.0-0',
      '1.11.0',
      '1.x, !=1.11.0',
      '<0.9 || 1.0.x',
      '<0.9',
      '1.0 - 1.2',
      '=<1.2.0',
      '3.x',
    ];
    const [helm, home] = [openHelm(), scratchFolder()];
    for (const version of ranges) {
      const shown = await realHelm(home, ['show', 'chart', 'web', `--repo=${url}`, `--version=${version}`]).catch(
        () => '',
      );
      const fetched = await helm.fetch({ ...address, version }, {}).catch(() => undefined);
      expect.soft(fetched?.version, version).toBe(stringAt(documentsIn(shown)[0], 'version'));
    }
  });

  it('is not asked again for a version, and only for its index for a range', async () => {
    const { address, asked } = await repositoryWith(['1.0.0']);
    const cache = scratchFolder();
    const fetch = async (version: string, helm = openHelm({}, cache)) => {
      await helm.fetch({ ...address, version }, {});
      return asked();
    };
    const helm = openHelm({}, cache);
    expect(await fetch('1.x', helm)).toEqual(['/index.yaml', '/web-1.0.0.tgz']);
    expect(await fetch('1.x', helm)).toEqual([]);
    expect(await fetch('1.x')).toEqual(['/index.yaml']);
    expect(await fetch('1.0.0')).toEqual(['/index.yaml']);
    expect(await fetch('1.0.0')).toEqual([]);

    for (const name of readdirSync(cache)) if (name.endsWith('.tgz')) writeFileSync(join(cache, name), 'damaged');
    expect(await fetch('1.0.0')).toEqual(['/index.yaml', '/web-1.0.0.tgz']);
  });

  it('gets the named credential, whose charts are not shown without it', async () => {
    const { url, address } = await repositoryWith(['1.0.0'], BASIC);
    const helm = openHelm({}, scratchFolder());
    expect(await helm.fetch({ ...address, version: '1.0.0' }, signedIn(url))).toMatchObject({ name: 'web' });
    await expect(helm.fetch({ ...address, version: '1.0.0' }, {})).rejects.toThrow(/chart web.*401.*credential/s);
  });

  it('cannot pass the credential on to the host of an archive', async () => {
    const [own, other, chart] = [
      await repositoryWith([], BASIC),
      await repositoryWith(['1.0.0']),
      chartFiles({ name: 'web' }),
    ];
    own.publish(chart, { urls: [`${other.url}/web-1.0.0.tgz`], digest: '' });
    await openHelm().fetch(own.address, signedIn(own.url));
    expect(other.requests).toEqual([{ path: '/web-1.0.0.tgz', authorization: undefined }]);
  });

  it('is not contacted on a host that is not allowed, nor named by one that is', async () => {
    const { url, address, asked, publish } = await repositoryWith(['1.0.0']);
    const refused = { code: 'host-not-allowed' };
    const helm = openHelm({ allowedHosts: [] });
    await expect(helm.fetch(address, {})).rejects.toMatchObject(refused);
    await expect(
      helm.fetch({ repo: url.replace('http', 'oci'), name: 'web', isInsecure: true }, {}),
    ).rejects.toMatchObject(refused);
    const parent = chartFiles({ name: 'shop', dependencies: [{ name: 'web', repository: url }] });
    await expect(openChart(helm, parent, '')).rejects.toMatchObject(refused);
    expect(asked()).toEqual([]);

    publish(chartFiles({ name: 'web', version: '2.0.0' }), {
      urls: [`${url.replace('127.0.0.1', 'localhost')}/web-2.0.0.tgz`],
    });
    await expect(openHelm().fetch(address, {})).rejects.toMatchObject(refused);
    expect(asked()).toEqual(['/index.yaml']);
  });

  it('is refused an archive that lacks the digest of the index', async () => {
    const { address, publish } = await repositoryWith([]);
    publish(chartFiles({ name: 'web' }), { digest: 'a'.repeat(64) });
    await expect(openHelm().fetch(address, {})).rejects.toMatchObject({ code: 'bad-chart-digest' });
  });
});

describe.skipIf(!hasProgram('helm', 'tar', 'openssl', 'docker-registry'))('a real OCI registry', () => {
  let registry: Registry;
  let digests: string[];
  let repo: string;
  const options = () => signedIn(`https://${registry.host}`, { ...REGISTRY_LOGIN, ca: registry.ca });

  beforeAll(async () => {
    registry = await startRegistry();
    repo = `oci://${registry.host}/charts`;
    digests = [];
    for (const version of ['1.0.0', '1.1.0+build.7', '2.0.0-rc.1'])
      digests.push(await registry.push(chartFiles({ name: 'db', version })));
  });
  afterAll(() => registry?.stop());

  it('gives charts by version, range and digest', async () => {
    const helm = openHelm();
    const wanted = [
      {},
      { version: '1.0.0' },
      { version: '1.1.0+build.7' },
      { version: '>=1.0.0-0' },
      { digest: digests[0] },
    ];
    const charts = await Promise.all(wanted.map((it) => helm.fetch({ repo, name: 'db', ...it }, options())));
    expect(charts.map(({ version }) => version)).toEqual([
      '1.1.0+build.7',
      '1.0.0',
      '1.1.0+build.7',
      '2.0.0-rc.1',
      '1.0.0',
    ]);
  });

  it('gives a dependency, which renders as with Helm', async () => {
    const files = chartFiles({ name: 'web', dependencies: [{ name: 'db', version: '~1.0', repository: repo }] });
    const folder = scratchFolderWith(files);
    await realHelm(folder, ['dependency', 'update'], registry.env);
    const helm = openHelm();
    const { text } = await helm.render({
      chart: await openChart(helm, files, '', options()),
      name: 'shop',
      values: [],
    });
    expect(documentsIn(text)).toEqual(documentsIn(await realHelm(folder, ['template', 'shop', '.'])));
  });

  it('says which chart lacks a login or a version', async () => {
    const anonymous = signedIn(`https://${registry.host}`, { ca: registry.ca });
    await expect(openHelm().fetch({ repo, name: 'db' }, anonymous)).rejects.toThrow(/chart db.*401.*credential/s);
    await expect(openHelm().fetch({ repo, name: 'db', version: '9.0.0' }, options())).rejects.toMatchObject({
      code: 'no-such-chart',
      message: expect.stringMatching(/db.*9\.0\.0/),
    });
  });
});

describe.skipIf(!hasProgram('tar'))('a registry that hands out tokens', () => {
  async function registryWith(blob?: Buffer) {
    const archive = chartArchive(chartFiles({ name: 'web' }));
    const layers = [
      { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', digest: `sha256:${sha256(archive)}` },
    ];
    const host = await startWebHost(({ url = '', headers }, response) => {
      const challenge = `Bearer realm="${host.url}/token",service="test",scope="repository:web:pull"`;
      if (url.startsWith('/token'))
        response.end(JSON.stringify({ token: headers.authorization === BASIC ? 'good' : 'bad' }));
      else if (headers.authorization !== 'Bearer good')
        response.writeHead(401, { 'WWW-Authenticate': challenge }).end();
      else if (url.endsWith('/list'))
        response.writeHead(200, { Link: '</v2/web/tags/list?last=1>; rel="next"' }).end('{"tags":["0.1.0"]}');
      else if (url.includes('/list?')) response.end('{"tags":["1.0.0","nightly_2"]}');
      else response.end(url.includes('/blobs/') ? (blob ?? archive) : JSON.stringify({ layers }));
    });
    onTestFinished(host.stop);
    const fetch = (more: object) =>
      openHelm().fetch(
        { repo: host.url.replace('http', 'oci'), name: 'web', isInsecure: true, ...more },
        signedIn(host.url),
      );
    return { fetch, paths: () => host.requests.map(({ path }) => path) };
  }

  it.each([
    ['*', '1.0.0'],
    ['nightly_2', 'nightly_2'],
  ])('trades the login for a token, and finds %s on the second page of tags', async (version, tag) => {
    const { fetch, paths } = await registryWith();
    await fetch({ version });
    expect(paths()).toEqual(
      expect.arrayContaining(['/token?service=test&scope=repository%3Aweb%3Apull', `/v2/web/manifests/${tag}`]),
    );
  });

  it('is refused an archive or a manifest that lacks its digest', async () => {
    const refused = { code: 'bad-chart-digest' };
    await expect((await registryWith(chartArchive(chartFiles({ name: 'other' })))).fetch({})).rejects.toMatchObject(
      refused,
    );
    await expect((await registryWith()).fetch({ digest: `sha256:${'a'.repeat(64)}` })).rejects.toMatchObject(refused);
  });
});
