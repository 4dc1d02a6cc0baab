import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { filesFromTexts } from '@veranda/krm';
import { gitBackend, listen } from '@veranda/store/testing/git-http-server';
import {
  bareRepository,
  findProgram,
  git,
  hasProgram,
  pushFolder,
  scratchFolder,
  scratchFolderWith,
} from '@veranda/testing';
import { afterEach, describe, expect, it, vi } from 'vitest';
import type { BuildOptions, Kustomize } from './kustomize';
import { configMap, documentsIn, openKustomize, treeFrom } from './kustomize.test.support';
import { overlaysOf } from './layout/overlays';
import { treeOf } from './layout/tree';

const LOCAL = { 'kustomization.yaml': 'resources: [map.yaml]\n', 'map.yaml': configMap('settings') };

async function serve(listener: RequestListener) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url ?? '');
    listener(request, response);
  });
  return { requests, origin: `http://127.0.0.1:${await listen(server)}` };
}

/** A repository behind a git server, with a base and an overlay that reaches it through `../`. */
async function hosted() {
  const folder = bareRepository();
  const { origin, requests } = await serve(gitBackend(dirname(folder)));
  const push = (value: string, tag?: string, more = {}) => {
    const texts = {
      'base/kustomization.yaml': 'resources: [map.yaml]\n',
      'base/map.yaml': configMap('settings', value),
      'dev/kustomization.yaml': 'resources: [../base]\nnamePrefix: dev-\n',
    };
    return pushFolder(folder, 'apps', filesFromTexts({ ...texts, ...more }), tag);
  };
  return { folder, url: `${origin}/${basename(folder)}`, requests, push };
}

async function buildOn(kustomize: Kustomize, base: string, options?: BuildOptions) {
  const tree = treeFrom({ 'kustomization.yaml': `resources:\n- ${base}\n` });
  return documentsIn((await kustomize.build(tree, '', options)).text);
}

const holding = (key: string) => [{ data: { key } }];

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!hasProgram('kustomize'))('a remote base', () => {
  it('is read at a tag, a branch or a commit, with its whole repository', async () => {
    const { url, push } = await hosted();
    const commit = push('one', 'v1');
    push('two');
    const kustomize = openKustomize();
    const values = { v1: 'one', main: 'two', [commit]: 'one', [commit.slice(0, 10)]: 'one' };
    for (const [ref, key] of Object.entries(values)) {
      const built = await buildOn(kustomize, `${url}//apps/dev?ref=${ref}`);
      expect(built).toMatchObject([{ metadata: { name: 'dev-settings' }, data: { key } }]);
    }
    await expect(buildOn(kustomize, `${url}//apps/dev?ref=v9`)).rejects.toThrow(/^kustomization.yaml:2: .*"v9"/);
    await expect(buildOn(kustomize, `${url}//apps/prod?ref=v1`)).rejects.toThrow('no such file or folder');
  });

  it('has the origins that kustomize gives it', async () => {
    const { url, push } = await hosted();
    const labeller =
      '{apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {a: b}, fieldSpecs: [{path: metadata/labels, create: true}]}';
    push('one', '1.0', {
      'made/kustomization.yml': 'resources: [../dev]\nconfigMapGenerator: [{name: made}]\ntransformers: [label.yaml]\n',
      'made/label.yaml': labeller,
    });
    const { origin } = await serve((request, response) =>
      response.end(configMap(basename(request.url ?? '', '.yaml'))),
    );
    const resources = [`${url}//apps/made?ref=1.0`, `${origin}/a/b/c/far.yaml`, `${origin}/near.yaml`, '../base'];
    const files = filesFromTexts({
      'site/kustomization.yml': JSON.stringify({
        resources,
        buildMetadata: ['originAnnotations', 'transformerAnnotations'],
        configMapGenerator: [{ name: 'own' }],
        transformers: ['label.yaml'],
      }),
      'site/label.yaml': labeller,
      'base/kustomization.yaml': 'resources: [map.yaml]\n',
      'base/map.yaml': configMap('local'),
    });
    const { stdout } = await promisify(execFile)('kustomize', ['build', 'site'], { cwd: scratchFolderWith(files) });
    expect(stdout).toContain(`repo: ${url}`);
    expect((await openKustomize().build(treeOf(files), 'site')).text).toBe(stdout);
  });

  it('is never fetched twice when pinned, even by another process, until a refresh', async () => {
    const { folder, url, push, requests } = await hosted();
    const commit = push('one', 'v1');
    const cache = scratchFolder();
    const onFetch = vi.fn();
    await buildOn(openKustomize({}, cache), `${url}//apps/dev?ref=v1`, { onFetch });
    git(folder, 'tag', '--force', 'v1', push('moved'));
    requests.length = 0;

    const later = openKustomize({}, cache);
    expect(await buildOn(later, `${url}//apps/base?ref=v1`, { onFetch })).toMatchObject(holding('one'));
    expect(await buildOn(later, `${url}//apps/dev?ref=${commit}`, { onFetch })).toMatchObject(holding('one'));
    expect(requests).toEqual([]);
    expect(onFetch.mock.calls).toEqual([[`${url} at v1`]]);
    expect(await buildOn(later, `${url}//apps/base?ref=v1`, { refresh: true })).toMatchObject(holding('moved'));
  });

  it('follows a branch, and the bases of bases', async () => {
    const [inner, outer] = [await hosted(), await hosted()];
    inner.push('one');
    outer.push('unused', 'v1', { 'site/kustomization.yaml': `resources: ["${inner.url}//apps/dev?ref=main"]\n` });
    const cache = scratchFolder();
    const build = () => buildOn(openKustomize({}, cache), `${outer.url}//apps/site?ref=v1`);
    expect(await build()).toMatchObject(holding('one'));
    inner.push('two');
    expect(await build()).toMatchObject(holding('two'));
  });

  it('is reported when it leads back to itself', async () => {
    const { url, push } = await hosted();
    push('one', 'v1', {
      'a/kustomization.yaml': 'resources: [../b]\n',
      'b/kustomization.yaml': `resources: ["${url}//apps/a?ref=v1"]\n`,
    });
    await expect(buildOn(openKustomize(), `${url}//apps/a?ref=v1`)).rejects.toThrow(
      `cycle: ${url}//apps/a → ${url}//apps/b → ${url}//apps/a.`,
    );
  });

  it('is read through the address under which it is registered', async () => {
    const [{ folder, push }, other] = [await hosted(), await hosted()];
    push('one', 'v1');
    const built = await buildOn(openKustomize(), `${other.url}//apps/dev?ref=v1`, { registeredAs: () => folder });
    expect(built).toMatchObject(holding('one'));
    expect(other.requests).toEqual([]);
  });

  it('shows as under way while its host is silent, until the timeout', async () => {
    const { origin, requests } = await serve(() => undefined);
    const kustomize = openKustomize({ timeoutSeconds: 2 });
    const failure = buildOn(kustomize, `${origin}/infra.git//dev?ref=v1`).catch((error) => error);
    await vi.waitUntil(() => requests.length > 0, 30_000);
    expect(kustomize.fetches).toMatchObject([{ address: `${origin}/infra.git at v1` }]);
    expect(await failure).toMatchObject({ code: 'timeout' });
    expect(kustomize.fetches).toEqual([]);
  });

  it('is refused unasked on a host that is not listed, or on the disk', async () => {
    const { folder, url, push, requests } = await hosted();
    push('one', 'v1');
    const closed = openKustomize({ allowedHosts: [], localPaths: false });
    await expect(buildOn(closed, `${url}//apps/dev`)).rejects.toMatchObject({ code: 'host-not-allowed' });
    await expect(buildOn(closed, `${url}.yaml`)).rejects.toMatchObject({ code: 'host-not-allowed' });
    await expect(buildOn(closed, `file://${folder}//apps/dev`)).rejects.toMatchObject({
      code: 'local-path-not-allowed',
    });
    expect(requests).toEqual([]);
    expect(await buildOn(openKustomize({ allowedHosts: ['127.0.0.1'] }), `${url}//apps/dev`)).toHaveLength(1);
  });
});

describe.skipIf(!hasProgram('kustomize'))('a file on the web', () => {
  it('is fetched once, by Veranda, wherever a kustomization names it', async () => {
    const bodies: Record<string, string> = {
      '/map.yaml': configMap('settings'),
      '/patch.yaml': configMap('settings', 'patched'),
      '/motd.txt': 'hello',
      '/latest': configMap('unnamed'),
    };
    const { origin, requests } = await serve(({ url = '' }, response) =>
      response.writeHead(url in bodies ? 200 : 404).end(bodies[url]),
    );
    const kustomization = {
      resources: [`${origin}/map.yaml`, `${origin}/latest`],
      patches: [{ path: `${origin}/patch.yaml` }],
      configMapGenerator: [{ name: 'motd', files: [`${origin}/motd.txt`] }],
    };
    const { text } = await openKustomize().build(treeFrom({ Kustomization: JSON.stringify(kustomization) }), '');
    expect(documentsIn(text)).toMatchObject([
      { data: { 'motd.txt': 'hello' } },
      ...holding('patched'),
      ...holding('one'),
    ]);
    expect(requests.filter((url) => url in bodies).sort()).toEqual(Object.keys(bodies).sort());
  });

  it('is refused past the size limit, behind a redirect to an unlisted host, or when it is missing', async () => {
    const { origin, requests } = await serve(({ url }, response) => {
      if (url === '/large.yaml') response.end('#'.repeat(2 ** 20));
      else if (url === '/moved.yaml') response.writeHead(302, { Location: `${elsewhere}/there.yaml` }).end();
      else response.writeHead(404).end();
    });
    const elsewhere: string = origin.replace('127.0.0.1', 'localhost');
    const kustomize = openKustomize({ allowedHosts: ['127.0.0.1'], maxFileMegabytes: 0.5 });
    await expect(buildOn(kustomize, `${origin}/large.yaml`)).rejects.toThrow('over 0.5 MB');
    await expect(buildOn(kustomize, `${origin}/moved.yaml`)).rejects.toThrow('The host localhost is not allowed');
    await expect(buildOn(kustomize, `${origin}/gone.yaml?signature=hush`)).rejects.toThrow(
      /^kustomization.yaml:2: \S+gone.yaml: .* status 404/,
    );
    expect(requests).not.toContain('/there.yaml');
  });
});

describe.skipIf(!hasProgram('kustomize'))('a local kustomization', () => {
  it('builds the same however its files were saved', async () => {
    const kustomize = openKustomize();
    const saved = Object.entries(LOCAL).map(([path, text]) => [
      path,
      `\uFEFF---\n${text}`.trimEnd().replaceAll('\n', '\r\n'),
    ]);
    const [clean, odd] = await Promise.all(
      [LOCAL, Object.fromEntries(saved)].map((texts) => kustomize.build(treeFrom(texts), '')),
    );
    expect(odd?.text).toBe(clean?.text);
  });

  it.each([
    ['resources:\n- map.yaml\n- gone.yaml\n', /^kustomization.yaml:3: gone.yaml: There is no such file/],
    ['resources:\n- ../base\n', /^kustomization.yaml:2: ..\/base: It lies outside the package/],
    ['resources: [map.yaml\n', /^kustomization.yaml:\d/],
    ['resources: [.]\n', /cycle/],
    ['resources: [map.yaml]\ntransformers: [map.yaml]\n', /^kustomization.yaml:2: .*plugins are off/],
    ['helmCharts:\n- name: web\n', /^kustomization.yaml:2: There is no chart in charts\/web/],
    ['resources: [map.yaml, map.yaml]\n', /already registered id: ConfigMap.v1.\[noGrp\]\/settings/],
  ])('names the fault in %j', async (text, message) => {
    await expect(openKustomize().build(treeFrom({ ...LOCAL, 'kustomization.yaml': text }), '')).rejects.toThrow(
      message,
    );
  });

  it('follows a link inside the package, and none that leaves it', async () => {
    const linkedTo = (content: string) =>
      treeOf(
        new Map(filesFromTexts({ ...LOCAL, 'real.yaml': configMap('real') })).set('map.yaml', {
          content,
          mode: 'symlink',
        }),
      );
    const kustomize = openKustomize();
    expect((await kustomize.build(linkedTo('real.yaml'), '')).text).toContain('name: real');
    await expect(kustomize.build(linkedTo(scratchFolder()), '')).rejects.toMatchObject({ code: 'outside-package' });
  });

  it('says how to get kustomize when there is none', async () => {
    vi.stubEnv('PATH', scratchFolder());
    await expect(openKustomize().build(treeFrom(LOCAL), '')).rejects.toThrow(/Neither kustomize nor kubectl.*Install/);
  });

  it.skipIf(!hasProgram('kubectl'))('falls back on `kubectl kustomize`', async () => {
    const folder = scratchFolder();
    symlinkSync(findProgram('kubectl') as string, join(folder, 'kubectl'));
    vi.stubEnv('PATH', folder);
    expect((await openKustomize().build(treeFrom(LOCAL), '')).text).toContain('name: settings');
  });
});

it('requires only the kustomizations that nothing builds on, and never a component', async () => {
  const files = filesFromTexts({
    'base/kustomization.yaml': 'resources: []\n',
    'extra/kustomization.yaml': 'kind: Component\n',
    'prod/kustomization.yml': 'resources: [../base]\ncomponents: [../extra]\n',
    'ring/kustomization.yaml': 'resources: [.]\n',
  });
  expect(await overlaysOf(files)).toEqual([
    { folder: 'prod', required: true },
    { folder: 'ring', required: true },
    { folder: 'base', required: false },
  ]);
});
