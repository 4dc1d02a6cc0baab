import { computeHere, filesFromTexts } from '@veranda/krm';
import { gitOptionsFor, Kustomize, kustomizeSettingsSchema } from '@veranda/kustomize';
import { GitCache, snapshotOf } from '@veranda/store';
import { Builder, impactOf, reachOf, TargetIndex } from '@veranda/targets';
import { hasProgram, scratchFolder } from '@veranda/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { checkChange } from './check-change';

type Texts = Record<string, string>;
type Edit = [path: string, from: string, to: string];

const URL = 'https://git.example.com/acme/config';

async function check(texts: Texts, ...edits: Edit[]) {
  const settings = kustomizeSettingsSchema.parse({ allowedHosts: ['127.0.0.1'] });
  const git = new GitCache(scratchFolder(), gitOptionsFor(settings));
  const kustomize = new Kustomize({ git, settings });
  onTestFinished(async () => {
    await kustomize.close();
    await git.close();
  });
  const builds = vi.spyOn(kustomize, 'build');
  const builder = new Builder(kustomize, computeHere);
  const setting = { directory: '', urls: [URL], branches: ['main'], fetching: {}, audience: 'all' };
  const before = await TargetIndex.of(builder, snapshotOf(filesFromTexts(texts)), setting);
  const edited: Texts = {};
  for (const [path, from, to] of edits) edited[path] = (edited[path] ?? texts[path] ?? '').replace(from, to);
  const after = await before.with(filesFromTexts(edited));
  const changes = await impactOf(computeHere, await reachOf(before, after));
  const report = await checkChange(computeHere, { before, after }, changes, []);
  return { ...report, changes, built: new Set(builds.mock.calls.map(([, folder]) => folder)) };
}

const map = (name: string, namespace = 'shop') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\ndata:\n  colour: red\n`;
const chart = (values: string, templates: Texts): Texts => ({
  'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
  'chart/values.yaml': values,
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`chart/templates/${name}`, text])),
});
const showing = (name: string, value: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  labels: {version: v{{ .Chart.Version }} }\ndata:\n  ${name}: "{{ ${value} }}"\n`;
const flux = (apiVersion: string, kind: string, spec: string, name = 'app') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: ${name}, namespace: flux}\nspec:\n${spec}\n`;
const SOURCE = flux('source.toolkit.fluxcd.io/v1', 'GitRepository', `  url: ${URL}\n  ref: {branch: main}`);
const SOURCE_REF = 'sourceRef: {kind: GitRepository, name: app}';
const release = (more: string) =>
  `${SOURCE}---\n${flux('helm.toolkit.fluxcd.io/v2', 'HelmRelease', `  chart: {spec: {chart: ./chart, ${SOURCE_REF}}}\n${more}`)}`;
const patchFor = (name: string, patch = '- {op: add, path: /data/size, value: large}') =>
  `{target: {kind: ConfigMap, name: ${name}}, patch: "${patch}"}`;

describe.skipIf(!hasProgram('helm', 'kustomize'))('a chart that asks its cluster', () => {
  const files = chart('colour: red\ninterval: 10s\nlegacy: a\ntoken: a\nunused: a\n', {
    'main.yaml': showing('main', '.Values.colour'),
    'monitor.yaml': `{{ if $.Capabilities.APIVersions.Has (printf "%s/v1" "monitoring.coreos.com") }}\n${showing('monitor', '.Values.interval')}{{ end }}`,
    'legacy.yaml': `{{ if semverCompare "<1.30-0" .Capabilities.KubeVersion.Version }}\n${showing('legacy', '.Values.legacy')}{{ end }}`,
    '_found.tpl': '{{ define "found" }}{{ if lookup "v1" "Secret" "shop" "login" }}yes{{ end }}{{ end }}',
    'copy.yaml': `{{ if include "found" . }}\n${showing('copy', '.Values.token')}{{ end }}`,
  });
  const colour: Edit = ['chart/values.yaml', 'red', 'blue'];

  it.each<[string, ...Edit[]]>([
    ['ConfigMap/monitor', ['chart/values.yaml', '10s', '30s']],
    ['ConfigMap/monitor', ['chart/values.yaml', '10s', '30s'], colour],
    ['ConfigMap/legacy', ['chart/values.yaml', 'legacy: a', 'legacy: b']],
    ['`token`', ['chart/values.yaml', 'token: a', 'token: b'], colour],
    ['templates/copy.yaml', ['chart/templates/copy.yaml', 'name: copy', 'name: other']],
  ])('is not fully known when %s changes, which blocks nothing', async (named, ...edits) => {
    const { changes, findings } = await check(files, ...edits);
    expect(changes).toMatchObject([{ status: 'incomplete', reason: expect.stringContaining(named) }]);
    expect(changes[0]?.difference.resources).toHaveLength(edits.length - 1);
    expect(findings).toMatchObject([{ severity: 'warning' }]);
  });

  it.each<[string[], Edit]>([
    [['changed'], colour],
    [['changed'], ['chart/Chart.yaml', '1.0.0', '1.1.0']],
    [[], ['chart/values.yaml', 'unused: a', 'unused: b']],
  ])('is %j when the cluster makes no difference', async (statuses, edit) => {
    expect((await check(files, edit)).changes.map(({ status }) => status)).toEqual(statuses);
  });

  it('may be patched where it renders nothing here', async () => {
    const patched = release(`  postRenderers: [{kustomize: {patches: [${patchFor('monitor')}]}}]`);
    const { findings } = await check({ ...files, 'cluster/app.yaml': patched }, ['cluster/app.yaml', 'large', 'small']);
    expect(findings).toContainEqual(expect.objectContaining({ message: expect.stringContaining('may in a cluster') }));
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });
});

describe.skipIf(!hasProgram('helm', 'kustomize'))('a patch in an object of Flux or Argo CD', () => {
  const deletion = '{apiVersion: v1, kind: ConfigMap, metadata: {name: any}, $patch: delete}';
  const patches = `[${patchFor('settings')}, ${patchFor('spare', deletion)}, ${patchFor('long-gone')}]`;
  const maps = `${map('settings')}---\n${map('spare')}---\n${map('other')}`;
  const app = { 'app/kustomization.yaml': 'resources: [maps.yaml]\n', 'app/maps.yaml': maps };
  const kustomization = flux(
    'kustomize.toolkit.fluxcd.io/v1',
    'Kustomization',
    `  path: ./app\n  ${SOURCE_REF}\n  patches: ${patches}`,
  );
  const application = flux(
    'argoproj.io/v1alpha1',
    'Application',
    `  destination: {name: prod}\n  source: {repoURL: "${URL}", path: app, kustomize: {patches: ${patches}}}`,
  );
  const conflictsIn = async (...change: Parameters<typeof check>) =>
    (await check(...change)).findings.filter(({ code }) => code === 'patch-conflict');

  describe.each([
    ['Kustomization', 'app/maps.yaml', { ...app, 'cluster/app.yaml': `${SOURCE}---\n${kustomization}` }, 14],
    ['Application', 'app/maps.yaml', { ...app, 'cluster/app.yaml': application }, 6],
    [
      'HelmRelease',
      'chart/templates/maps.yaml',
      {
        ...chart('', { 'maps.yaml': maps }),
        'cluster/app.yaml': release(`  postRenderers: [{kustomize: {patches: ${patches}}}]`),
      },
      13,
    ],
  ])('in a %s', (kind, path, files, line) => {
    it.each(['settings', 'spare'])('fails once %s is renamed', async (name) => {
      const message = expect.stringContaining(`\`ConfigMap/${name}\`, which a patch of ${kind}/app`);
      expect(await conflictsIn(files, [path, name, 'renamed'])).toMatchObject([
        { severity: 'error', file: 'cluster/app.yaml', line, message },
      ]);
    });

    it('passes if it follows, though another never matched', async () => {
      expect(await conflictsIn(files, [path, 'settings', 'new'], ['cluster/app.yaml', 'settings', 'new'])).toEqual([]);
    });
  });
});

describe.skipIf(!hasProgram('helm', 'kustomize'))('a reference into another target', () => {
  const user = (namespace = 'shop') => `apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: ${namespace}
spec:
  containers:
    - name: web
      image: web:1
      env:
        - name: COLOUR
          valueFrom:
            configMapKeyRef: {name: settings, key: colour}
`;
  const folder = (path: string, text: string): Texts => ({
    [`${path}/kustomization.yaml`]: 'resources: [all.yaml]\n',
    [`${path}/all.yaml`]: text,
  });
  const files = {
    ...folder('config/overlays/prod', map('settings')),
    ...folder('web/overlays/prod', user()),
    ...folder('web/overlays/dev', user()),
    ...folder('other/overlays/prod', user('other')),
    ...folder('own/overlays/prod', `${map('settings', 'own')}---\n${user('own')}`),
    ...folder('unrelated/overlays/prod', map('unrelated')),
  };
  const rename: Edit = ['config/overlays/prod/all.yaml', 'settings', 'renamed'];

  it.each<[string, Edit]>([
    ['ConfigMap/settings', rename],
    ['the key colour of ConfigMap/settings', ['config/overlays/prod/all.yaml', 'colour', 'color']],
  ])('is a risk without %s, and only likely users are built', async (what, edit) => {
    const { risks, built } = await check(files, edit);
    expect(risks).toMatchObject([
      {
        message: `Pod/web needs ${what}, which config/overlays/prod no longer deploys.`,
        targets: ['web/overlays/prod'],
        file: 'web/overlays/prod/all.yaml',
        line: 13,
      },
    ]);
    expect([...built].sort()).toEqual(['config/overlays/prod', 'other/overlays/prod', 'web/overlays/prod']);
  });

  it('is a risk when the user changes too, or names it in the values of a release', async () => {
    expect((await check(files, rename, ['web/overlays/prod/all.yaml', 'web:1', 'web:1.1'])).risks).toHaveLength(1);
    const released = {
      ...folder('config/overlays/prod', map('settings')),
      ...chart('from: none\n', { 'pod.yaml': user().replace('settings', '{{ .Values.from }}') }),
      'clusters/prod/app.yaml': release('  values: {from: settings}'),
    };
    expect((await check(released, rename)).risks).toMatchObject([{ code: 'broken-reference' }]);
  });

  it.each<[string, Edit]>([
    ['the user follows', ['web/overlays/prod/all.yaml', 'settings', 'renamed']],
    ['a third target takes it over', ['unrelated/overlays/prod/all.yaml', 'unrelated', 'settings']],
  ])('is no risk if %s', async (_what, edit) => {
    expect((await check(files, rename, edit)).risks.map(({ code }) => code)).not.toContain('broken-reference');
  });
});

describe('a claim that names no namespace', () => {
  const claim = 'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n';
  const spec = (namespace: string) =>
    `{destination: {name: in-cluster, namespace: "${namespace}"}, syncPolicy: {automated: {prune: true}}, source: {repoURL: "${URL}", path: db}}`;
  const argo = (kind: string, body: string) => ({
    'db/claim.yaml': claim,
    'argo/db.yaml': `apiVersion: argoproj.io/v1alpha1\nkind: ${kind}\nmetadata: {name: db}\nspec: ${body}\n`,
  });
  const application = argo('Application', spec('prod'));
  const set = argo(
    'ApplicationSet',
    `{generators: [{list: {elements: [{env: qa}, {env: prod}]}}], template: {metadata: {name: "db-{{env}}"}, spec: ${spec('{{env}}')}}}`,
  );

  it.each([
    ['its Application gets another', application, '"prod"', '"other"', 'PersistentVolumeClaim/data', /will prune it/],
    ['its set drops an element', set, '{env: qa}, ', '', 'PersistentVolumeClaim/data', /will delete it/],
    ['its set replaces an element', set, 'env: qa', 'env: uat', 'PersistentVolumeClaim/data', /will delete it/],
    ['its set renames its Applications', set, '"db-', '"data-', /^Application\/db-/, /ApplicationSet will delete it/],
  ])('is at risk when %s', async (_name, files, from, to, resource, effect) => {
    const { risks } = await check(files, ['argo/db.yaml', from, to]);
    expect(risks[0]).toMatchObject({
      code: 'removal',
      resource: expect.stringMatching(resource),
      effect: expect.stringMatching(effect),
      file: expect.stringMatching(/^(db|argo)\//),
    });
  });

  it('is at none when its set gains an element, or it names its namespace after all', async () => {
    expect((await check(set, ['argo/db.yaml', '{env: qa}', '{env: qa}, {env: uat}'])).risks).toEqual([]);
    const placed = { ...application, 'db/claim.yaml': claim.replace('data', 'data, namespace: db') };
    expect((await check(placed, ['argo/db.yaml', '"prod"', '"other"'])).risks).toEqual([]);
  });
});

describe('a folder of manifests', () => {
  const files = { 'm/a.yaml': map('a'), 'm/b.yaml': map('b'), 'm/values.yaml': 'size: 1\n' };

  it.each(['kind', 'apiVersion'])('fails for a file whose %s is misspelt', async (key) => {
    const { findings } = await check(files, ['m/a.yaml', key, key.toUpperCase()]);
    expect(findings).toMatchObject([{ severity: 'error', file: 'm/a.yaml', message: expect.stringContaining(key) }]);
  });

  it('passes for a change to a file that is no manifest', async () => {
    expect((await check(files, ['m/values.yaml', '1', '{{ x'])).findings).toEqual([]);
  });
});
