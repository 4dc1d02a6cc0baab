import { filesFromTexts, stringAt, textsOf, type ValueMap } from '@veranda/krm';
import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import {
  configMap,
  deployment,
  echoChart,
  filesOf,
  OWN_URL,
  openRepository,
  outputOf,
  resourcesOf,
  SPELLINGS,
  type Written,
} from '../declared/repository.test.support';
import { objectsOf } from '../output/output';
import { substituted } from './substitute';

// No program of Flux's runs here. The expectations follow fluxcd/pkg, helm-controller and source-watcher.

const [KUSTOMIZATION, RELEASE] = ['cluster#Kustomization/flux/app', 'cluster#HelmRelease/flux/app'];
const sourceRef = { kind: 'GitRepository', name: 'config' };
const CIPHERTEXT = 'ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]';
const SOPS = { sops: { mac: CIPHERTEXT, version: '3.9.0' } };

function object(apiVersion: string, kind: string, name: string, fields: ValueMap): ValueMap {
  return { apiVersion, kind, metadata: { name, namespace: 'flux' }, ...fields };
}
const kustomization = (spec: ValueMap, name = 'app') =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, { spec: { sourceRef, path: './app', ...spec } });
const release = (spec: ValueMap, chart: ValueMap = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'app', {
    spec: { chart: { spec: { chart: './chart', sourceRef, ...chart } }, ...spec },
  });
const settings = (name: string, data: ValueMap) => object('v1', 'ConfigMap', name, { data });
const secret = (name: string, fields: ValueMap) => object('v1', 'Secret', name, fields);

function open(objects: ValueMap[], files: Written, { respell = (text: string) => text, source = {} } = {}) {
  const repository = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'config', {
    spec: { url: OWN_URL, ref: { branch: 'main' }, ...source },
  });
  const texts = Object.entries(textsOf(filesOf({ 'cluster/flux.yaml': [repository, ...objects], ...files })));
  return openRepository(filesFromTexts(Object.fromEntries(texts.map(([path, text]) => [path, respell(text)]))));
}

/** A ConfigMap in each file, named after it. */
function mapsAt(...paths: string[]): Written {
  return Object.fromEntries(paths.map((path) => [path, configMap(path.replace(/\.\w+$/, '').replaceAll('/', '-'))]));
}

async function namesIn(...request: Parameters<typeof open>) {
  const resources = await resourcesOf(await open(...request), KUSTOMIZATION);
  return Object.keys(resources)
    .map((label) => label.replace('ConfigMap/', ''))
    .sort();
}

describe.skipIf(!hasProgram('kustomize'))('a Kustomization', () => {
  it.each(SPELLINGS)('adds its options to the kustomization, with %s', async (_name, respell) => {
    const spec = {
      targetNamespace: 'shop',
      namePrefix: 'new-',
      images: [{ name: 'web', newTag: '2' }],
      components: ['../extra', '../gone'],
      ignoreMissingComponents: true,
      patches: [{ target: { kind: 'Deployment' }, patch: `- {op: add, path: /spec/replicas, value: "\${count}"}` }],
      commonMetadata: { labels: { team: 'a' } },
      postBuild: {
        substitute: { count: '3' },
        substituteFrom: [
          { kind: 'ConfigMap', name: 'first' },
          { kind: 'Secret', name: 'second' },
        ],
      },
    };
    const files = {
      'app/kustomization.yaml': {
        resources: ['web.yaml', '../loose.yaml'],
        namespace: 'old',
        namePrefix: 'old-',
        images: [{ name: 'web', newName: 'example.com/web', newTag: '1' }],
      },
      'app/web.yaml': deployment('web', 'web'),
      'loose.yaml': {
        ...configMap('loose', { text: `\${a}` }),
        metadata: { name: 'loose', annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
      },
      'extra/kustomization.yaml': {
        apiVersion: 'kustomize.config.k8s.io/v1alpha1',
        kind: 'Component',
        resources: ['map.yaml'],
      },
      'extra/map.yaml': configMap('extra', { text: `\${a} \${b} \${unset:=usual} $\${a} $a` }),
    };
    const variables = [
      settings('first', { a: 'one\n', b: 'loses', count: '1' }),
      secret('second', { data: { b: btoa('two') } }),
    ];
    const resources = await resourcesOf(
      await open([kustomization(spec), ...variables], files, { respell }),
      KUSTOMIZATION,
    );
    expect(resources).toMatchObject({
      'Deployment/new-web': {
        metadata: { namespace: 'shop', labels: { team: 'a' } },
        spec: { replicas: 3, template: { spec: { containers: [{ image: 'example.com/web:2' }] } } },
      },
      'ConfigMap/new-extra': { data: { text: `one two usual \${a} $a` } },
      'ConfigMap/new-loose': { data: { text: `\${a}` } },
    });
    expect(stringAt(resources['Deployment/new-web'], 'spec', 'template', 'metadata', 'labels', 'team')).toBeUndefined();
  });

  it.each(SPELLINGS)('lists the files of a folder, without those that are ignored, with %s', async (_name, respell) => {
    const files = {
      ...mapsAt('app/a.yaml', 'app/b.yml', 'app/c.json', 'app/draft.yaml', 'app/old/d.yaml', 'app/old/kept.yaml'),
      ...mapsAt(
        'app/sub/e.yaml',
        'app/sub/f.yaml',
        'app/f.yaml',
        'app/built/g.yaml',
        'app/built/unlisted.yaml',
        'app/h.yaml',
      ),
      'app/built/kustomization.yaml': { resources: ['g.yaml'] },
      '.sourceignore': '# A note\ndraft.*\n/app/old/\n!/app/old/kept.yaml\n',
      'app/sub/.sourceignore': '\nf.yaml\n',
    };
    const names = await namesIn([kustomization({ targetNamespace: 'shop' })], files, {
      respell,
      source: { ignore: 'h.yaml' },
    });
    expect(names).toEqual(['app-a', 'app-b', 'app-built-g', 'app-f', 'app-old-kept', 'app-sub-e']);
  });

  it('deploys what the first line of a .sourceignore names, if a BOM stands before it', async () => {
    const files = { ...mapsAt('app/a.yaml', 'app/b.yaml'), '.sourceignore': '\uFEFFa.yaml\nb.yaml\n' };
    expect(await namesIn([kustomization({ targetNamespace: 'shop' })], files)).toEqual(['app-a']);
  });

  it('leaves out the settings of other tools', async () => {
    const files = {
      ...mapsAt('app/a.yaml'),
      'app/.sops.yaml': { creation_rules: [] },
      'app/.github/ci.yaml': { on: 'push' },
    };
    expect(await namesIn([kustomization({ targetNamespace: 'shop' })], files)).toEqual(['app-a']);
  });

  it.each([
    ['all below a folder', [{ from: 'src/**', to: 'app/' }], 'app', ['src-a', 'src-sub-b', 'src-sub-old-c']],
    ['a folder under its name', [{ from: 'src/sub/', to: 'app/' }], 'app/sub', ['src-sub-b', 'src-sub-old-c']],
    ['other patterns with their paths', [{ from: 'src/*.yaml', to: 'app/' }], 'app/src', ['src-a']],
    [
      'the folders that a pattern names',
      [{ from: 'src/s*', to: 'app/' }],
      'app/src/sub',
      ['src-sub-b', 'src-sub-old-c'],
    ],
    ['no folder that is excluded', [{ from: 'src/**', to: 'app/', exclude: ['old', 'a.*'] }], 'app', ['src-sub-b']],
    [
      'a file over another',
      [
        { from: 'src/sub/old/**', to: 'app/' },
        { from: 'src/a.yaml', to: 'app/c.yaml' },
      ],
      'app',
      ['src-a'],
    ],
    [
      'a file into a folder',
      [
        { from: 'src/sub/old/**', to: 'app/' },
        { from: 'src/a.yaml', to: 'app' },
      ],
      'app',
      ['src-a', 'src-sub-old-c'],
    ],
  ])('gets from an ArtifactGenerator %s', async (_what, copies, path, expected) => {
    const copy = copies.map((it) => ({ ...it, from: `@repo/${it.from}`, to: `@artifact/${it.to}` }));
    const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'parts', {
      spec: { sources: [{ alias: 'repo', ...sourceRef }], artifacts: [{ name: 'part', copy }] },
    });
    const spec = { path, targetNamespace: 'shop', sourceRef: { kind: 'ExternalArtifact', name: 'part' } };
    expect(
      await namesIn([generator, kustomization(spec)], mapsAt('src/a.yaml', 'src/sub/b.yaml', 'src/sub/old/c.yaml')),
    ).toEqual(expected);
  });

  it.each([
    ['lives only in the cluster', [], /password, whose value is not known.*Secret login is not in the repository/],
    [
      'is encrypted in the file of a generator',
      [secret('login', { data: { password: btoa(CIPHERTEXT) } })],
      /Secret login is encrypted/,
    ],
    [
      'is encrypted',
      [secret('login', { stringData: { password: CIPHERTEXT }, ...SOPS })],
      /password, whose value is not known.*Secret login is encrypted/,
    ],
  ])('is incomplete with a variable that %s', async (_what, objects, reason) => {
    const postBuild = { substitute: { user: 'me' }, substituteFrom: [{ kind: 'Secret', name: 'login' }] };
    const index = await open([kustomization({ postBuild }), ...objects], {
      'app/map.yaml': configMap('map', { login: `\${user} \${password}` }),
    });
    const output = await outputOf(index, KUSTOMIZATION);
    expect(output).toMatchObject({ status: 'incomplete', reason: expect.stringMatching(reason) });
    expect(objectsOf(output)).toMatchObject([{ data: { login: `me \${password}` } }]);
  });

  it('leaves what SOPS encrypted as it is', async () => {
    const encrypted = secret('login', { data: { password: CIPHERTEXT }, ...SOPS });
    const spec = { decryption: { provider: 'sops' }, targetNamespace: 'flux' };
    expect(
      await resourcesOf(await open([kustomization(spec)], { 'app/login.yaml': encrypted }), KUSTOMIZATION),
    ).toEqual({ 'Secret/login': encrypted });
  });

  it('fails with a variable whose name Flux refuses', async () => {
    const index = await open([kustomization({ postBuild: { substitute: { 'a-b': 'c' } } })], mapsAt('app/a.yaml'));
    expect(await outputOf(index, KUSTOMIZATION)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('a-b'),
    });
  });
});

describe('a substitution', () => {
  const values = new Map(Object.entries({ word: 'abcABCabc', path: 'a/b/c.tar.gz', empty: '', slashes: 'a\\\\b' }));
  it.each([
    ['#word', '9'],
    ['word^', 'AbcABCabc'],
    ['word,,', 'abcabcabc'],
    ['word:3', 'ABCabc'],
    ['word:3:2', 'AB'],
    ['word/abc/x', 'xABCabc'],
    ['word//abc/x', 'xABCx'],
    ['word/%abc/x', 'abcABCx'],
    ['word/#abc/x', 'xABCabc'],
    ['path//\\//-', 'a-b-c.tar.gz'],
    [`word/abc/\${path}`, 'a/b/c.tar.gzABCabc'],
    ['path/./', 'a/b/ctar.gz'],
    ['path#*/', 'b/c.tar.gz'],
    ['path##*/', 'c.tar.gz'],
    ['path%.*', 'a/b/c.tar'],
    ['path%%.*', 'a/b/c'],
    ['empty:-x', 'x'],
    ['unset', ''],
    [`unset=\${word^^}-x`, 'ABCABCABC-x'],
    [`unset:=\${empty:=\${word}}`, 'abcABCabc'],
    [`unset:=\${slashes}`, 'a\\\\b'],
  ])('makes of %s the text %j', (expression, text) => {
    expect(substituted(`a: <\${${expression}}>\n`, { values, isOpen: false })).toEqual({
      text: `a: <${text}>\n`,
      unknown: [],
    });
  });
});

describe.skipIf(!hasProgram('helm', 'kustomize'))('a HelmRelease', () => {
  const CHART = { ...echoChart('chart'), 'chart/templates/web.yaml': deployment('web', 'web:1') };
  const valuesIn = (resources: Record<string, ValueMap>) =>
    JSON.parse(stringAt(resources['ConfigMap/echo'], 'data', 'values') ?? '');

  it.each(SPELLINGS)('joins its values in order, with %s', async (_name, respell) => {
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'generated' },
      { kind: 'Secret', name: 'more', valuesKey: 'other.yaml' },
      { kind: 'Secret', name: 'more', valuesKey: 'none', optional: true },
      { kind: 'Secret', name: 'more', valuesKey: 'count', targetPath: 'list[0].count' },
      { kind: 'Secret', name: 'more', valuesKey: 'quoted', targetPath: 'a\\.b' },
      { kind: 'Secret', name: 'more', valuesKey: 'list', targetPath: 'literal', literal: true },
    ];
    const objects = [
      release(
        { valuesFrom, values: { size: { memory: 4 }, list: [{ count: 1, kept: true }] } },
        { valuesFiles: ['chart/values.yaml', 'big.yaml'] },
      ),
      secret('more', { stringData: { 'other.yaml': 'colour: blue', count: '2', quoted: '"2"', list: '{a,b}' } }),
      kustomization({ path: 'settings', targetNamespace: 'flux' }, 'settings'),
    ];
    const files = {
      ...CHART,
      'big.yaml': { size: { disk: 8 } },
      'settings/kustomization.yaml': {
        configMapGenerator: [{ name: 'generated', files: ['values.yaml'], options: { disableNameSuffixHash: true } }],
      },
      'settings/values.yaml': { colour: 'red', size: { cpu: 2, memory: 2 } },
    };
    expect(valuesIn(await resourcesOf(await open(objects, files, { respell }), RELEASE))).toEqual({
      colour: 'blue',
      size: { cpu: 2, memory: 4, disk: 8 },
      list: [{ count: 2, kept: true }],
      'a.b': '2',
      literal: '{a,b}',
    });
  });

  it.each([
    ['combined', 'yes'],
    ['nohooks', undefined],
  ])('runs its post-renderers in order, with the strategy %s', async (postRenderStrategy, onHook) => {
    const patches = [
      {
        target: { kind: 'ConfigMap|CustomResourceDefinition' },
        patch: '{kind: any, metadata: {name: any, labels: {patched: "yes"}}}',
        // Flux drops it, and kustomize would read it.
        Path: 'elsewhere.yaml',
      },
    ];
    const postRenderers = [
      { kustomize: { patches, images: [{ name: 'web', newName: 'other' }] } },
      { kustomize: { images: [{ name: 'other', newTag: '2' }] } },
    ];
    const spec = {
      targetNamespace: 'shop',
      test: { enable: true },
      postRenderStrategy,
      postRenderers,
      commonMetadata: { annotations: { team: 'a' } },
    };
    const resources = await resourcesOf(await open([release(spec)], CHART), RELEASE);
    expect(resources).toMatchObject({
      'ConfigMap/echo': {
        metadata: { labels: { patched: 'yes' }, annotations: { team: 'a' } },
        data: { release: 'shop/shop-app' },
      },
      'Deployment/web': { spec: { template: { spec: { containers: [{ image: 'other:2' }] } } } },
      'ConfigMap/test': {},
      'CustomResourceDefinition/echoes.example.com': {},
    });
    const patched = (label: string) => stringAt(resources[label], 'metadata', 'labels', 'patched');
    expect(patched('ConfigMap/test')).toBe(onHook);
    expect(patched('CustomResourceDefinition/echoes.example.com')).toBeUndefined();
  });

  const from = { valuesFrom: [{ kind: 'Secret', name: 'login' }] };
  it.each([
    ['live only in the cluster', [release(from)], /Secret login is not in the repository/],
    [
      'are in an encrypted Secret',
      [release(from), secret('login', { stringData: { 'values.yaml': CIPHERTEXT }, ...SOPS })],
      /Secret login is encrypted/,
    ],
    ['a Secret lacks', [release(from), secret('login', { stringData: { other: '' } })], /has no key values.yaml/],
    ['are encrypted in place', [{ ...release({ values: { password: CIPHERTEXT } }), ...SOPS }], /values are encrypted/],
  ])('is incomplete with values that %s, and shows the rest', async (_what, objects, reason) => {
    const output = await outputOf(await open(objects, CHART), RELEASE);
    expect(output).toMatchObject({
      status: 'incomplete',
      reason: expect.stringMatching(reason),
      text: expect.stringContaining('grey'),
    });
  });
});
