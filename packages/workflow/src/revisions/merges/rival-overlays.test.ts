import { filesFromTexts, textOf } from '@veranda/krm';
import { MERGE_RECORD } from '@veranda/store';
import { bareRepository, Checkout, hasProgram, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { openConflicts } from '../../merging/open-merge';
import { undoRevision } from '../../rollouts/roll-back/roll-back';
import { indexOfRevision } from '../../targets/indexes';
import { AUTHOR, intentOf, startHarness } from '../../testing/harness';
import { saveEdits } from '../drafts/save-edits';
import { catchUp } from './catch-up';
import { resolveConflicts } from './resolve';

type Texts = Record<string, string>;

const patch = (replicas: number) =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: ${replicas}\n`;
const web = (replicas: number, image = 'web:1') =>
  `${patch(replicas)}  selector:\n    matchLabels: {app: web}\n  template:\n    metadata:\n      labels: {app: web}\n    spec:\n      containers:\n        - name: web\n          image: ${image}\n          envFrom: [{configMapRef: {name: settings}}]\n`;
const base = (level: string) =>
  `resources: [web.yaml]\nconfigMapGenerator:\n  - name: settings\n    literals:\n      - LEVEL=${level}\n      - OTHER=unrelated\n`;
const ON_BASE = 'resources: [../base]\n';
const PATCHED = `${ON_BASE}patches:\n  - path: web.yaml\n`;
const scaled = (count: number, start = ON_BASE) => `${start}replicas:\n  - {name: web, count: ${count}}\n`;
const FLEET = {
  'base/kustomization.yaml': base('info'),
  'base/web.yaml': web(1),
  'dev/kustomization.yaml': ON_BASE,
  'prod/kustomization.yaml': ON_BASE,
  'edge/kustomization.yaml': PATCHED,
  'edge/web.yaml': patch(2),
};
const EDIT = { 'base/web.yaml': web(3) };
const OVERRIDE = { 'prod/kustomization.yaml': PATCHED, 'prod/web.yaml': patch(9) };

const open = async (draft: Revision) => (await readContent(draft)).merges.flatMap(openConflicts);

async function fleet(directory = '', more: (url: string) => Texts = () => ({})) {
  const veranda = await startHarness();
  const { deps } = veranda;
  const url = bareRepository();
  pushFolder(url, '', filesFromTexts({ ...FLEET, ...more(url) }));
  await veranda.register('r', { url, directory });
  const begin = () => veranda.create('r/./mine', { type: 'copy', from: 'r.main' });
  const push = async (texts: Texts) => {
    const colleague = new Checkout(url).switchTo('main');
    colleague.commit(texts);
    colleague.push();
    await veranda.refresh();
  };
  return {
    veranda,
    url,
    begin,
    push,
    async caughtUp(mine: Texts, theirs: Texts) {
      const draft = await veranda.save(await begin(), mine);
      await push(theirs);
      return (await catchUp(deps, intentOf(draft))).revision;
    },
    take: async (draft: Revision, take: 'local' | 'upstream') =>
      resolveConflicts(
        deps,
        intentOf(draft),
        (await open(draft)).map(({ id }) => ({ id, take })),
      ),
    async built(draft: Revision, name: string, key = 'replicas') {
      const output = await (await (await indexOfRevision(deps, draft)).find(name))?.build();
      return new RegExp(`${key}: "?([\\w:]+)`).exec(output?.text ?? '')?.[1];
    },
  };
}

describe.skipIf(!hasProgram('kustomize'))('in the package ., an edit that a patch of the other side overrides', () => {
  it.each([
    ['local', '3'],
    ['upstream', '9'],
  ] as const)('holds up approving, is a conflict, and taking %s builds %s', async (side, expected) => {
    const { veranda, begin, push, take, built } = await fleet();
    const mine = await veranda.save(await begin(), EDIT);
    await push(OVERRIDE);
    await expect(veranda.publish(mine)).rejects.toThrow(/up to date/);
    const { revision: draft } = await catchUp(veranda.deps, intentOf(await veranda.revision(mine.id)));
    expect(await open(draft)).toMatchObject([
      { file: 'base/web.yaml', base: 1, local: 3, upstream: 9, overwrite: { function: 'kustomize in prod' } },
    ]);
    const resolved = await take(draft, side);
    expect([await open(resolved), await built(resolved, 'prod'), await built(resolved, 'dev')]).toEqual([
      [],
      expected,
      '3',
    ]);
  });

  it("is a conflict if it is the branch's, for each value that an overlay makes of it", async () => {
    const { caughtUp } = await fleet();
    const conflicts = await open(await caughtUp({ ...OVERRIDE, 'dev/kustomization.yaml': scaled(4) }, EDIT));
    expect(conflicts.map(({ local, upstream, overwrite }) => [local, upstream, overwrite?.side])).toEqual([
      [4, 3, 'upstream'],
      [9, 3, 'upstream'],
    ]);
  });

  it('is kept in every overlay that overrides it alike', async () => {
    const { caughtUp, take, built } = await fleet();
    const draft = await caughtUp(EDIT, {
      'dev/kustomization.yaml': scaled(9, `${ON_BASE}namespace: dev\n`),
      'prod/kustomization.yaml': scaled(9),
    });
    expect(await open(draft)).toHaveLength(1);
    const resolved = await take(draft, 'local');
    expect([await open(resolved), await built(resolved, 'dev'), await built(resolved, 'prod')]).toEqual([[], '3', '3']);
  });

  it.each([9, 2])('is a conflict if it is in a patch, which the other side overrides with %i', async (count) => {
    const { caughtUp, take, built } = await fleet();
    const draft = await caughtUp({ 'edge/web.yaml': patch(5) }, { 'edge/kustomization.yaml': scaled(count, PATCHED) });
    expect(await open(draft)).toMatchObject([{ base: 2, local: 5, upstream: count }]);
    const resolved = await take(draft, 'local');
    expect([await open(resolved), await built(resolved, 'edge')]).toEqual([[], '5']);
  });

  it('is a conflict if it is in a patch, and the other side removes the field after it', async () => {
    const { caughtUp, take, built } = await fleet();
    const removing = `${PATCHED}  - target: {kind: Deployment}\n    patch: '[{"op": "remove", "path": "/spec/replicas"}]'\n`;
    const draft = await caughtUp({ 'edge/web.yaml': patch(5) }, { 'edge/kustomization.yaml': removing });
    expect(await open(draft)).toMatchObject([{ base: 2, local: 5, sides: { upstream: { present: false } } }]);
    const resolved = await take(draft, 'local');
    expect([await open(resolved), await built(resolved, 'edge')]).toEqual([[], '5']);
  });

  it('is a conflict in a generated resource', async () => {
    const { caughtUp, take, built } = await fleet();
    const merging = `${ON_BASE}configMapGenerator:\n  - {name: settings, behavior: merge, literals: [LEVEL=warn]}\n`;
    const draft = await caughtUp({ 'base/kustomization.yaml': base('debug') }, { 'prod/kustomization.yaml': merging });
    expect(await open(draft)).toMatchObject([{ path: ['data', 'LEVEL'], local: 'debug', upstream: 'warn' }]);
    const resolved = await take(draft, 'local');
    expect([await open(resolved), await built(resolved, 'prod', 'LEVEL')]).toEqual([[], 'debug']);
  });

  it('is a conflict on a base outside the directory, of which the draft stores only that field', async () => {
    const { veranda, begin, push, take, built } = await fleet('edge');
    const image = (tag: string) =>
      `${patch(2)}  template:\n    spec:\n      containers:\n        - {name: web, image: "web:${tag}"}\n`;
    const mine = await veranda.save(await begin(), { 'web.yaml': image('mine') });
    await push({ 'edge/kustomization.yaml': `${PATCHED}images:\n  - {name: web, newTag: theirs}\n` });
    const { revision: draft } = await catchUp(veranda.deps, intentOf(mine));
    expect(await open(draft)).toMatchObject([{ base: 'web:1', local: 'web:mine', upstream: 'web:theirs' }]);
    expect(textOf((await draft.files()).get(MERGE_RECORD))).not.toContain('matchLabels');
    expect(await built(await take(draft, 'local'), 'edge', 'image')).toBe('web:mine');
  });

  it('is a conflict between two saves, and in an undo', async () => {
    const { veranda, begin, push } = await fleet();
    const opened = await begin();
    await veranda.save(opened, OVERRIDE);
    await expect(saveEdits(veranda.deps, { ...intentOf(opened), files: EDIT })).rejects.toMatchObject({
      conflicts: [{ local: 3, upstream: 9 }],
    });
    const { id } = await veranda.publish(await veranda.create('r/./more', { type: 'copy', from: 'r.main' }), EDIT);
    await push(OVERRIDE);
    expect(await open(await undoRevision(veranda.deps, { id, actor: AUTHOR }))).toMatchObject([
      { local: 9, upstream: 1 },
    ]);
  });

  it('is none if the patch sets another field, or was there before', async () => {
    const { caughtUp, built } = await fleet();
    const draft = await caughtUp(
      { 'base/web.yaml': web(3, 'web:2') },
      {
        'prod/kustomization.yaml': `${ON_BASE}namespace: prod\n`,
        'edge/web.yaml': patch(7),
      },
    );
    expect([await open(draft), await built(draft, 'prod'), await built(draft, 'edge')]).toEqual([[], '3', '7']);
  });
});

describe.skipIf(!hasProgram('kustomize') || !hasProgram('helm'))('in the package ., an edit is also a conflict', () => {
  const flux = (more = '') =>
    `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: flux-system}\nspec:\n  interval: 1m\n  prune: true\n  path: ./prod\n  sourceRef: {kind: GitRepository, name: own}\n${more}`;
  const deployed = (url: string) => ({
    'cluster/source.yaml': `apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own, namespace: flux-system}\nspec: {url: "${url}", ref: {branch: main}}\n`,
    'cluster/web.yaml': flux(),
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/values.yaml': 'size: 1\nimage: web\n',
    'chart/values-prod.yaml': 'image: mirror\n',
    'chart/templates/web.yaml': web(0, '{{ .Values.image }}').replace('replicas: 0', 'replicas: {{ .Values.size }}'),
  });

  it('if the first patch of a Flux Kustomization overrides it', async () => {
    const { caughtUp, take } = await fleet('', deployed);
    const patches = `  patches:\n    - target: {kind: Deployment}\n      patch: '[{"op": "replace", "path": "/spec/replicas", "value": 9}]'\n`;
    const draft = await caughtUp(EDIT, { 'cluster/web.yaml': flux(patches) });
    expect(await open(draft)).toMatchObject([{ path: ['spec', 'replicas'], base: 1, local: 3, upstream: 9 }]);
    const resolved = (await take(draft, 'local')).including(['cluster/web.yaml']);
    expect([await open(resolved), textOf((await resolved.files()).get('cluster/web.yaml'))]).toEqual([[], flux()]);
  });

  it.each([
    ['local', '3'],
    ['upstream', '9'],
  ] as const)('if a values file overrides it, and taking %s builds %s', async (side, expected) => {
    const { caughtUp, take, built } = await fleet('', deployed);
    const draft = await caughtUp(
      { 'chart/values.yaml': 'size: 3\nimage: web\n' },
      { 'chart/values-prod.yaml': 'image: other\nsize: 9\n' },
    );
    expect(await open(draft)).toMatchObject([{ base: 1, local: 3, upstream: 9 }]);
    const [resolved, name] = [await take(draft, side), 'chart#values-prod.yaml'];
    expect([await open(resolved), await built(resolved, name), await built(resolved, name, 'image')]).toEqual([
      [],
      expected,
      'other',
    ]);
  });

  it('if the other side takes the field out of the template', async () => {
    const { caughtUp } = await fleet('', deployed);
    const draft = await caughtUp(
      { 'chart/values.yaml': 'size: 3\nimage: web\n' },
      { 'chart/templates/web.yaml': web(0, '{{ .Values.image }}').replace('  replicas: 0\n', '') },
    );
    // The chart is a target with its own values, and with those of production.
    expect(await open(draft)).toMatchObject([
      {
        base: 1,
        local: 3,
        sides: { upstream: { present: false } },
        overwrite: { by: 'build', function: expect.stringMatching(/1 more/) },
      },
    ]);
  });

  it('once if several values files override it alike, and is kept in all', async () => {
    const withQa = (url: string) => ({ ...deployed(url), 'chart/values-qa.yaml': 'image: mirror\n' });
    const { caughtUp, take, built } = await fleet('', withQa);
    const pinned = 'image: mirror\nsize: 9\n';
    const draft = await caughtUp(
      { 'chart/values.yaml': 'size: 3\nimage: web\n' },
      { 'chart/values-prod.yaml': pinned, 'chart/values-qa.yaml': pinned },
    );
    expect(await open(draft)).toHaveLength(1);
    const resolved = await take(draft, 'local');
    const sizes = ['prod', 'qa'].map((name) => built(resolved, `chart#values-${name}.yaml`));
    expect([await open(resolved), ...(await Promise.all(sizes))]).toEqual([[], '3', '3']);
  });

  describe('in a text of several lines, with a checksum,', () => {
    const values = (log: string, pool: number, port = 80) => ({
      'chart/values.yaml': `size: 1\nimage: web\nlog: ${log}\npool: ${pool}\nport: ${port}\n`,
    });
    const configured = (url: string) => ({
      ...deployed(url),
      ...values('info', 5),
      'chart/templates/settings.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  annotations: {sum: {{ .Values.log | sha256sum | quote }} }\ndata:\n  conf: |\n    log: {{ .Values.log }}\n    pool: {{ .Values.pool }} at {{ .Values.port }}\n',
    });

    it('if one of its lines is overridden', async () => {
      const { caughtUp, take, built } = await fleet('', configured);
      const draft = await caughtUp(values('warn', 9), { 'chart/values-prod.yaml': 'image: mirror\nlog: error\n' });
      expect(await open(draft)).toMatchObject([{ path: ['data', 'conf'] }]);
      const resolved = await take(draft, 'local');
      expect([await open(resolved), await built(resolved, 'chart#values-prod.yaml', 'log')]).toEqual([[], 'warn']);
    });

    it('but not if one line shows the edits of both', async () => {
      const { caughtUp } = await fleet('', configured);
      const draft = await caughtUp(values('warn', 9), { 'chart/values-prod.yaml': 'image: mirror\nport: 81\n' });
      expect(await open(draft)).toEqual([]);
    });
  });

  it('in an entry of a list that has no key', async () => {
    const routed = (url: string) => ({
      ...deployed(url),
      'chart/values.yaml': 'size: 1\nimage: web\nport: 1\n',
      'chart/templates/route.yaml':
        'apiVersion: example.com/v1\nkind: Route\nmetadata: {name: web}\nspec:\n  hops:\n    - {via: [a], at: 80}\n    - {via: [b], at: {{ .Values.port }} }\n',
    });
    const { caughtUp } = await fleet('', routed);
    const draft = await caughtUp(
      { 'chart/values.yaml': 'size: 1\nimage: web\nport: 3\n' },
      { 'chart/values-prod.yaml': 'image: mirror\nport: 9\n' },
    );
    expect(await open(draft)).toMatchObject([
      { path: ['spec', 'hops', { index: 1 }, 'at'], base: 1, local: 3, upstream: 9 },
    ]);
  });

  it('if a parameter of an Argo CD Application overrides it', async () => {
    const application = (url: string, helm: string) =>
      `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n  project: default\n  destination: {server: "https://kubernetes.default.svc", namespace: web}\n  source:\n    repoURL: "${url}"\n    targetRevision: main\n    path: chart\n    helm:\n      releaseName: web\n${helm}`;
    const { url, caughtUp, take } = await fleet('', (own) => ({
      ...deployed(own),
      'argo/web.yaml': application(own, ''),
    }));
    const draft = await caughtUp(
      { 'chart/values.yaml': 'size: 3\nimage: web\n' },
      { 'argo/web.yaml': application(url, '      parameters:\n        - {name: size, value: "9"}\n') },
    );
    expect(await open(draft)).toMatchObject([{ path: ['spec', 'replicas'], base: 1, local: 3, upstream: 9 }]);
    const resolved = (await take(draft, 'local')).including(['argo/web.yaml']);
    expect([await open(resolved), textOf((await resolved.files()).get('argo/web.yaml'))]).toEqual([
      [],
      application(url, ''),
    ]);
  });

  describe('if the other side stops deploying its resource', () => {
    const values = (host: string, isOn: boolean, owner = 'a') => ({
      'chart/values.yaml': `size: 1\nimage: web\nowner: ${owner}\nhost: ${host}\nisOn: ${isOn}\n`,
    });
    const map = (name: string, data: string) =>
      `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  labels: {owner: "{{ .Values.owner }}"}\ndata: ${data}\n`;
    const optional = (url: string) => ({
      ...deployed(url),
      ...values('old', true),
      'chart/templates/always.yaml': map('always', '{}'),
      'chart/templates/route.yaml': `{{ if .Values.isOn }}\n${map('route', '{host: "{{ .Values.host }}", url: "//{{ .Values.host }}"}')}{{ end }}\n`,
    });

    it.each([
      ['local', 'new'],
      ['upstream', undefined],
    ] as const)('by a value, and taking %s builds %s', async (side, expected) => {
      const { caughtUp, take, built } = await fleet('', optional);
      const draft = await caughtUp(values('new', true), values('old', false));
      expect(await open(draft)).toMatchObject([{ base: 'old', local: 'new', sides: { upstream: { present: false } } }]);
      const resolved = await take(draft, side);
      expect([await open(resolved), await built(resolved, 'chart', 'host')]).toEqual([[], expected]);
    });

    it('by a patch', async () => {
      const { caughtUp, take, built } = await fleet();
      const deleting = `${PATCHED}  - patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, $patch: delete}'\n`;
      const draft = await caughtUp({ 'edge/web.yaml': patch(5) }, { 'edge/kustomization.yaml': deleting });
      expect(await open(draft)).toMatchObject([{ base: 2, local: 5, sides: { upstream: { present: false } } }]);
      const resolved = await take(draft, 'local');
      expect([await open(resolved), await built(resolved, 'edge')]).toEqual([[], '5']);
    });

    it('unless it still shows in another', async () => {
      const { caughtUp } = await fleet('', optional);
      expect(await open(await caughtUp(values('old', true, 'b'), values('old', false)))).toEqual([]);
    });
  });

  it('only once if both sides set that value in one file', async () => {
    const { caughtUp } = await fleet('', deployed);
    const sized = (size: number) => ({ 'chart/values.yaml': `size: ${size}\nimage: web\n` });
    expect(await open(await caughtUp(sized(3), sized(9)))).toMatchObject([{ file: 'chart/values.yaml' }]);
  });
});
