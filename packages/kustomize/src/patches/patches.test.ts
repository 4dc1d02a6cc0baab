import { filesFromTexts, stringifyYaml, textsOf, withTexts } from '@veranda/krm';
import { hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { configMap, documentsIn, openKustomize, treeFrom } from '../kustomize.test.support';
import { excerptsOf } from './excerpts';
import { type Finding, isConflict } from './finding';
import { repairsFor } from './repairs';

type Texts = Record<string, string>;

function deployment(name: string, ...containers: string[]) {
  const spec = { containers: containers.map((container) => ({ name: container, image: `${container}:1` })) };
  return stringifyYaml({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec: { template: { spec } } });
}

const summariesOf = (findings: readonly Finding[]) => findings.filter(isConflict).map(({ summary }) => summary);

/** Inspects a package for its first patch. `repair` applies one by its label, and gives what the package then builds to. */
async function examine(texts: Texts, earlier?: Texts) {
  const kustomize = openKustomize();
  const files = filesFromTexts(texts);
  const past = async () => (earlier ? [filesFromTexts({ ...texts, ...earlier })] : []);
  const { findings, failures } = await kustomize.inspect(files, { earlier: past, scope: 'all' });
  const quick = await kustomize.inspect(files, { earlier: past, scope: 'conflicts' });
  expect(summariesOf(quick.findings)).toEqual(summariesOf(findings));
  const [finding] = findings;
  if (!finding) throw new Error(`No patch was found: ${JSON.stringify(failures)}`);
  const repairs = await repairsFor(files, finding);
  const repair = async (label: string) => {
    const edits = repairs.find((one) => one.label === label)?.files;
    if (!edits) throw new Error(`Offered only: ${repairs.map((one) => one.label)}`);
    const mended = withTexts(files, Object.entries(edits));
    const after = await kustomize.inspect(mended, { earlier: past, scope: 'conflicts' });
    expect(summariesOf(after.findings)).toEqual([]);
    const built = documentsIn((await kustomize.build(treeFrom(textsOf(mended)), '')).text);
    return { texts: textsOf(mended), built };
  };
  return { finding, findings, failures, repairs, repair, ...excerptsOf(files, finding) };
}

const withContainers = (...containers: object[]) => [{ spec: { template: { spec: { containers } } } }];
const lineOf = (excerpt: { text: string; line: number } | null) => excerpt?.text.split('\n')[excerpt.line - 1]?.trim();
const indented = (text: string) => text.replace(/^(?=.)/gm, '    ');

const TARGET = '  target: {group: apps, version: v1, kind: Deployment, name: web}\n';
const HOMES: [string, (field: string, patch: string, target: string) => Texts][] = [
  [
    'a file',
    (field, patch, target) => {
      const entry = field === 'patchesStrategicMerge' ? '- patch.yaml\n' : `- path: patch.yaml\n${target}`;
      return { 'kustomization.yaml': `resources: [web.yaml]\n${field}:\n${entry}`, 'patch.yaml': patch };
    },
  ],
  [
    'the kustomization',
    (field, patch, target) => {
      const entry =
        field === 'patchesStrategicMerge' ? `- |\n${indented(patch)}` : `- patch: |\n${indented(patch)}${target}`;
      return { 'kustomization.yaml': `resources: [web.yaml]\n${field}:\n${entry}` };
    },
  ],
];

const ADD_FLAG = '# Needed here.\n- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --strict\n';
const SET_IMAGE = '- op: replace\n  path: /spec/template/spec/containers/0/image # ours\n  value: app:2\n';
const MERGE_IMAGE = deployment('web', 'app').replace('app:1', 'app:2 # ours');

describe.skipIf(!hasProgram('kustomize')).each(HOMES)('written in %s', (_home, written) => {
  describe.each(['patches', 'patchesJson6902'])('a JSON patch under %s', (field) => {
    it('shows the operation beside the missing parent, and can create it', async () => {
      const seen = await examine({ ...written(field, ADD_FLAG, TARGET), 'web.yaml': deployment('web', 'app') });
      expect(seen.finding).toMatchObject({
        status: 'failed',
        summary: 'Deployment/web has no `args` at `/spec/template/spec/containers/0`',
      });
      expect(seen.failures).toMatchObject([{ byPatch: true }]);
      expect(lineOf(seen.patch)).toBe('- op: add');
      expect(seen.target?.missing).toBe('args/-');
      const { built, texts } = await seen.repair('Create `args` first');
      expect(built).toMatchObject(withContainers({ args: ['--strict'] }));
      expect(Object.values(texts).join()).toContain('# Needed here.');
      expect((await seen.repair('Drop the patch')).texts).toEqual({
        'kustomization.yaml': 'resources: [web.yaml]\n',
        'web.yaml': deployment('web', 'app'),
      });
    });

    it('is caught when it still applies but hits another item', async () => {
      const texts = { ...written(field, SET_IMAGE, TARGET), 'web.yaml': deployment('web', 'proxy', 'app') };
      const seen = await examine(texts, { 'web.yaml': deployment('web', 'app') });
      expect(seen.finding).toMatchObject({
        status: 'moved',
        summary: expect.stringContaining('`app` and now hits `proxy`'),
      });
      expect([lineOf(seen.was), lineOf(seen.target)]).toEqual(['- image: app:1', '- image: proxy:1']);
      const mended = await seen.repair('Follow `app` to position 1');
      expect(mended.built).toMatchObject(withContainers({ image: 'proxy:1' }, { image: 'app:2' }));
      expect(mended.texts).toEqual({ ...texts, ...written(field, SET_IMAGE.replace('/0/', '/1/'), TARGET) });
    });

    it('is caught when it matches nothing, and follows the renamed resource', async () => {
      const both = (name: string) => `${deployment('worker', 'job')}---\n${deployment(name, 'app')}`;
      const seen = await examine(
        { ...written(field, SET_IMAGE, TARGET), 'web.yaml': both('shop') },
        { 'web.yaml': both('web') },
      );
      expect(seen.finding.status).toBe('unmatched');
      expect([seen.was?.title, seen.target?.title]).toEqual(['Deployment/web', 'Deployment/shop']);
      const { built } = await seen.repair('Retarget to `Deployment/shop`');
      expect(built).toMatchObject([...withContainers({ image: 'app:2' }), ...withContainers({ image: 'job:1' })]);
    });
  });

  describe.each(['patches', 'patchesStrategicMerge'])('a merge patch under %s', (field) => {
    it('follows the renamed resource', async () => {
      const seen = await examine({ ...written(field, MERGE_IMAGE, ''), 'web.yaml': deployment('shop', 'app') });
      expect(seen.finding).toMatchObject({ status: 'unmatched', summary: 'No resource matches `Deployment/web`' });
      expect(lineOf(seen.patch)).toBe('name: web');
      expect((await seen.repair('Retarget to `Deployment/shop`')).built).toMatchObject(
        withContainers({ image: 'app:2' }),
      );
    });

    it('is caught when it would add a container that it used to change', async () => {
      const texts = { ...written(field, MERGE_IMAGE, ''), 'web.yaml': deployment('web', 'server') };
      const seen = await examine(texts, { 'web.yaml': deployment('web', 'app') });
      expect(seen.finding.status).toBe('moved');
      expect((await seen.repair('Merge into `server`')).built).toMatchObject(
        withContainers({ name: 'server', image: 'app:2' }),
      );
    });
  });
});

describe.skipIf(!hasProgram('kustomize'))('several patches', () => {
  const setKey = (target: object, path = '/data/key') => ({ target, patch: `- {op: add, path: ${path}, value: x}` });
  const maps = ['a', 'b', 'c'].map((name) => configMap(name)).join('---\n');

  it('are each judged and counted, though kustomize stops at the first failure', async () => {
    const patches = [
      setKey({ name: 'a' }, '/spec/gone/key'),
      setKey({ kind: 'ConfigMap' }),
      setKey({ name: 'a|b' }),
      setKey({ labelSelector: 'tier=db' }),
      setKey({ name: 'c' }, '/other/key'),
    ];
    const { findings } = await examine({
      Kustomization: stringifyYaml({ resources: ['maps.yaml'], patches }),
      'maps.yaml': maps,
    });
    expect(findings.map(({ status, scene }) => `${status} ${scene?.targets.length}`)).toEqual([
      'failed 1',
      'applies 3',
      'applies 2',
      'unmatched 0',
      'failed 1',
    ]);
  });

  it('match by the names that kustomize knows: former ones, and those of generators', async () => {
    const texts = {
      'base/Kustomization':
        'resources: [maps.yaml]\nnamePrefix: x-\nconfigMapGenerator: [{name: made, literals: [a=b]}]\n',
      'base/maps.yaml': maps,
      Kustomization: stringifyYaml({
        resources: ['base'],
        patches: ['a', 'x-b', 'made'].map((name) => setKey({ name })),
      }),
    };
    expect((await examine(texts)).findings.map(({ status }) => status)).toEqual(['applies', 'applies', 'applies']);
    expect((await openKustomize().buildChecked(treeFrom(texts), '')).conflicts).toEqual([]);
  });

  it.each([
    ['deleted', { patches: [{ patch: `$patch: delete\n${configMap('a')}` }] }],
    ['renamed', { patchesJson6902: [setKey({ version: 'v1', kind: 'ConfigMap', name: 'a' }, '/metadata/name')] }],
  ])('do not match what a base has %s, though a file declares it', async (_fate, more) => {
    const { findings } = await examine({
      'base/Kustomization': stringifyYaml({ resources: ['maps.yaml'], ...more }),
      'base/maps.yaml': maps,
      Kustomization: stringifyYaml({ resources: ['base'], patches: [setKey({ name: 'a' })] }),
    });
    expect(findings.map(({ status }) => status)).toEqual(['applies', 'unmatched']);
  });

  it("need a component's patch to match in only one overlay", async () => {
    const overlay = (name: string) => ({
      [`${name}/Kustomization`]: 'resources: [map.yaml]\ncomponents: [../extra]\n',
      [`${name}/map.yaml`]: configMap(name),
    });
    const patches = [setKey({ name: 'prod' }), setKey({ name: 'test' })];
    const { findings } = await examine({
      ...overlay('dev'),
      ...overlay('prod'),
      'extra/Kustomization': stringifyYaml({ kind: 'Component', patches }),
    });
    expect(findings.map(({ status }) => status)).toEqual(['applies', 'unmatched']);
  });

  it('lose only the operation that is dropped, and keep their line ends', async () => {
    const kept = '- op: add\r\n  path: /data/more # stays\r\n  value: x\r\n';
    const seen = await examine({
      Kustomization: 'resources: [map.yaml]\npatches: [{path: patch.yaml, target: {name: a}}]\n',
      'patch.yaml': `${kept}- op: remove\r\n  path: /data/gone\r\n`,
      'map.yaml': configMap('a'),
    });
    expect((await seen.repair('Drop the operation')).texts['patch.yaml']).toBe(kept);
  });
});
