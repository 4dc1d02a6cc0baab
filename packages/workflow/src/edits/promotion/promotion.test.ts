import { execFileSync } from 'node:child_process';
import { formatSteps } from '@veranda/merge';
import { Checkout, git, hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import { openConflictsOf } from '../../merging/conflicts';
import { resolveConflicts } from '../../revisions/merges/resolve';
import { approve, discard } from '../../revisions/review/lifecycle';
import { undoRevision } from '../../rollouts/roll-back/roll-back';
import { APPROVER, AUTHOR, intentOf } from '../../testing/harness';
import { waitingBetween } from '../../views/targets/promotion-survey';
import { deployment, Edited, kptPackage } from '../edits.test.support';
import type { BulkEdit, PromotionRequest } from '../request';

type Place = PromotionRequest['from'];

/** Promotions from one place to another. */
class Route {
  #count = 0;

  constructor(
    readonly edited: Edited,
    readonly from: Place,
    readonly to: Place,
  ) {}

  asked(more: Partial<PromotionRequest> = {}): BulkEdit {
    const { target, ...place } = this.to;
    return { packages: [{ ...place, targets: target ? [target] : undefined }], promote: { from: this.from, ...more } };
  }

  async push(files: Record<string, string | null>) {
    this.edited.push(files);
    await this.edited.veranda.refresh();
  }

  async waiting() {
    const { changes } = await waitingBetween(this.edited.veranda.deps, this);
    return changes.map(({ file, path }) => formatSteps(path) || file);
  }

  /** Undefined if there is nothing to draft. */
  async draft(more?: Partial<PromotionRequest>, workspace = `promote-${++this.#count}`) {
    const request = { action: 'edit', workspace, ...this.asked(more) } as const;
    const [item] = (await this.edited.veranda.runJob(request, AUTHOR)).items;
    expect(`${item?.state}: ${item?.message}`).toMatch(/^done/);
    return item?.revision === undefined ? undefined : this.edited.veranda.revision(item.revision);
  }

  async promote(more?: Partial<PromotionRequest>) {
    return this.edited.veranda.publish((await this.draft(more))!);
  }

  /** Drafts a promotion that has one conflict, and publishes it with one side taken. */
  async resolve(take: 'local' | 'upstream', expected: object, edits?: Record<string, string>) {
    const { veranda } = this.edited;
    const draft = (await this.draft())!;
    const conflicts = await openConflictsOf(veranda.deps, ...(await readContent(draft)).merges);
    expect(conflicts).toMatchObject([expected]);
    const intent = intentOf(edits ? await veranda.save(draft, edits) : draft);
    await veranda.publish(await resolveConflicts(veranda.deps, intent, [{ id: conflicts[0]!.id, take }]));
  }

  built(folder: string) {
    return execFileSync('kustomize', ['build', folder], {
      cwd: new Checkout(this.edited.url).folder,
      encoding: 'utf8',
    });
  }

  show(path: string, branch = 'main') {
    return `${git(this.edited.url, 'show', `${branch}:${path}`)}\n`;
  }
}

const overlay = (name: string, tag: string, count: number, more = '') =>
  `namespace: ${name}\nresources:\n  - ../base\nimages:\n  - name: nginx\n    newTag: "${tag}" # ${name}\nreplicas:\n  - name: web\n    count: ${count}\n${more}`;
const [STAGING, PROD] = ['web/staging/kustomization.yaml', 'web/prod/kustomization.yaml'];
const DEBUG = 'commonAnnotations:\n  debug: "yes"\n';
const OVERLAYS = {
  'web/base/kustomization.yaml': 'resources:\n  - web.yaml\n',
  'web/base/web.yaml': deployment(),
  [STAGING]: overlay('staging', '1.0', 2),
  [PROD]: overlay('prod', '1.0', 6),
};
const at = (target: string | undefined, repository = 'r') => ({ repository, package: '.', target });
const overlays = async (more = {}) =>
  new Route(await Edited.open({ ...OVERLAYS, ...more }), at('web/staging'), at('web/prod'));

describe.skipIf(!hasProgram('kustomize'))('between overlays', () => {
  it("takes what has changed, keeps production's own values, and then has nothing waiting", async () => {
    const route = await overlays();
    expect(await route.waiting()).toEqual([]);
    const map = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: flags\n';
    const listing = (text: string) => text.replace('../base\n', '../base\n  - flags.yaml\n');
    await route.push({ [STAGING]: listing(overlay('staging', '1.10', 2)), 'web/staging/flags.yaml': map });
    await route.push({ [PROD]: overlay('prod', '1.0', 8), 'web/staging/README.md': 'Only about staging' });
    const { promotionSurvey, catalog } = route.edited.veranda.deps;
    const grid = async () => {
      await promotionSurvey.into(catalog.find('r')!).then(() => promotionSurvey.idle());
      return promotionSurvey.into(catalog.find('r')!);
    };
    expect(await grid()).toEqual([{ from: route.from, to: route.to, changes: 3, draft: undefined }]);

    const draft = await route.draft();
    expect(await grid()).toMatchObject([{ changes: 3, draft: draft?.id }]);
    await route.edited.veranda.publish(draft!);
    expect([route.show(PROD), route.show('web/prod/flags.yaml')]).toEqual([listing(overlay('prod', '1.10', 8)), map]);
    expect(git(route.edited.url, 'ls-tree', '--name-only', 'main:web/prod')).not.toContain('README');
    await expect.poll(grid).toMatchObject([{ changes: 0, draft: undefined }]);

    await route.push({ [STAGING]: overlay('staging', '1.10', 2), 'web/staging/flags.yaml': null });
    await route.promote();
    expect(git(route.edited.url, 'ls-tree', '--name-only', 'main:web/prod')).toBe('kustomization.yaml');
  });

  it('asks about a clash once', async () => {
    const route = await overlays();
    await route.push({ [STAGING]: overlay('staging', '1.1', 3) });
    await route.resolve('local', { file: PROD, base: 2, upstream: 3, local: 6 });
    await route.push({ [STAGING]: overlay('staging', '1.2', 3) });
    await route.promote();
    expect(route.show(PROD)).toBe(overlay('prod', '1.2', 6));
  });

  describe('with values that are set in different places', () => {
    const patched = (name: string, more = '') =>
      `namespace: ${name}\nnameSuffix: -${name}\nresources: [../base]\npatches: [{path: size.yaml}]\n${more}`;
    const size = (count: number) => deployment().replace(/ {2}replicas:.*/s, `  replicas: ${count}\n`);
    const scaled = (count: number) => `replicas: [{name: web, count: ${count}}]\n`;
    const start = { [STAGING]: patched('staging'), 'web/staging/size.yaml': size(2), 'web/prod/size.yaml': size(2) };
    const clash = { path: ['spec', 'replicas'], base: 2, upstream: 3, local: 6, overwrite: { by: 'build' } };

    it("asks before a promoted setting overrides production's own patch", async () => {
      const route = await overlays({ ...start, [PROD]: patched('prod'), 'web/prod/size.yaml': size(6) });
      await route.push({ [STAGING]: patched('staging', `${scaled(3)}${DEBUG}`) });
      await route.resolve('local', clash);
      expect(route.show(PROD)).toBe(patched('prod', DEBUG));
    });

    it('asks however much production differs, among resources that are alike', async () => {
      const tuned = `${size(6)}  minReadySeconds: 9\n  revisionHistoryLimit: 2\n  paused: true\n  progressDeadlineSeconds: 70\n`;
      const route = await overlays({
        ...start,
        'web/base/web.yaml': `${deployment()}---\n${deployment('worker')}`,
        [PROD]: patched('prod'),
        'web/prod/size.yaml': tuned,
      });
      await route.push({ [STAGING]: patched('staging', scaled(3)) });
      await route.resolve('local', { ...clash, resource: 'Deployment/web-prod' });
    });

    it("asks if production's own setting overrides a promoted patch", async () => {
      const route = await overlays({ ...start, [PROD]: patched('prod', scaled(6)) });
      await route.push({ 'web/staging/size.yaml': size(3) });
      await route.resolve('upstream', clash);
      expect([route.show(PROD), route.show('web/prod/size.yaml')]).toEqual([patched('prod'), size(3)]);
    });

    const LIMITED = `${size(7)}  minReadySeconds: 30\n`;
    const inline = (text: string) => `  - patch: |\n${text.replace(/^(?=.)/gm, '      ')}`;
    const listing = (name: string, more = '') =>
      `namespace: ${name}\nresources: [../base]\npatches:\n  - path: size.yaml\n${more}`;
    const OPERATIONS =
      '  - target: {kind: Deployment}\n    patch: |\n      - {op: add, path: /spec/replicas, value: 7}\n      - {op: add, path: /spec/minReadySeconds, value: 30}\n      - {op: add, path: /metadata/annotations, value: {}}\n      - {op: add, path: /metadata/annotations/replicas, value: many}\n';

    it.each([
      ['in a file', '  - path: own.yaml\n', { 'web/prod/own.yaml': LIMITED }],
      ['inline', inline(LIMITED), {}],
      ['of operations', OPERATIONS, {}],
    ])("takes only the disputed field out of production's own patch %s", async (_name, entry, files) => {
      const route = await overlays({
        ...start,
        ...files,
        [STAGING]: listing('staging'),
        [PROD]: listing('prod', entry),
      });
      await route.push({ 'web/staging/size.yaml': size(3) });
      await route.resolve('upstream', { upstream: 3, local: 7 });
      expect(route.built('web/prod')).toMatch(/minReadySeconds: 30\n {2}replicas: 3\n/);
    });

    it('brings the rest of a promoted patch when production keeps one of its fields', async () => {
      const own = { [STAGING]: listing('staging'), [PROD]: listing('prod'), 'web/prod/size.yaml': size(6) };
      const route = await overlays({ ...start, ...own });
      await route.push({ [STAGING]: listing('staging', '  - path: new.yaml\n'), 'web/staging/new.yaml': LIMITED });
      await route.resolve('local', { upstream: 7, local: 6 });
      expect(route.built('web/prod')).toMatch(/minReadySeconds: 30\n {2}replicas: 6\n/);
    });

    it('changes other fields to keep one only if that remedy is named', async () => {
      const route = await overlays({
        ...start,
        [STAGING]: listing('staging'),
        [PROD]: listing('prod'),
        'web/base/web.yaml': `${deployment()}---\n${deployment('other')}`,
      });
      const every = `  - target: {kind: Deployment}\n    patch: '[{"op": "add", "path": "/spec/replicas", "value": 7}]'\n`;
      await route.push({ [PROD]: listing('prod', every), 'web/staging/size.yaml': size(3) });
      const { deps } = route.edited.veranda;
      const draft = (await route.draft())!;
      const [{ id } = { id: '' }] = await openConflictsOf(deps, ...(await readContent(draft)).merges);
      await expect(resolveConflicts(deps, intentOf(draft), [{ id, take: 'upstream' }])).rejects.toThrow(
        /also changes spec.replicas in .*other.*`drop`/,
      );
      const resolved = await resolveConflicts(deps, intentOf(draft), [{ id, take: 'upstream', remedy: 'drop' }]);
      await route.edited.veranda.publish(resolved);
      expect(route.built('web/prod').match(/replicas: \d/g)).toEqual(['replicas: 1', 'replicas: 3']);
    });

    it('asks nothing about what the Flux Kustomizations of both set alike, or substitute', async () => {
      const route = await overlays();
      const flux = (name: string) =>
        `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: ${name}, namespace: flux-system}\nspec:\n  interval: 1m\n  prune: true\n  path: ./web/${name}\n  sourceRef: {kind: GitRepository, name: flux-system}\n  images: [{name: nginx, newTag: pinned}]\n  postBuild: {substitute: {TEAM: shop}}\n`;
      const owned = (team: string) => `commonAnnotations: {team: "${team}"}\n`;
      await route.push({
        'cluster/web.yaml': `${flux('staging')}---\n${flux('prod')}`,
        [STAGING]: overlay('staging', '1.0', 2, owned('shop')),
      });
      await route.promote();
      await route.push({ [STAGING]: overlay('staging', '1.1', 2, owned(`\${TEAM}`)) });
      await route.promote();
      expect(route.show(PROD)).toBe(overlay('prod', '1.1', 6, owned(`\${TEAM}`)));
    });

    it('asks if the Flux Kustomization of production overrides it', async () => {
      const route = await overlays();
      const flux = (images: string) =>
        `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: flux-system}\nspec:\n  interval: 1m\n  prune: true\n  path: ./web/prod\n  sourceRef: {kind: GitRepository, name: own}\n  targetNamespace: live\n${images}`;
      await route.push({
        'cluster/source.yaml': `apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: own, namespace: flux-system}\nspec: {url: "${route.edited.url}", ref: {branch: main}}\n`,
        'cluster/web.yaml': flux('  images: [{name: nginx, newTag: pinned}]\n'),
        [STAGING]: overlay('staging', '1.1', 2),
      });
      // No promotion touches the object, so its pin is taken out by hand.
      await route.resolve(
        'upstream',
        { upstream: 'nginx:1.1', local: 'nginx:pinned' },
        { 'cluster/web.yaml': flux('') },
      );
      expect([route.show('cluster/web.yaml'), route.show(PROD)]).toEqual([flux(''), overlay('prod', '1.1', 6)]);
    });
  });

  it('leaves behind for good what was left out, even if that is all', async () => {
    const route = await overlays();
    await route.push({ [STAGING]: overlay('staging', '1.1', 2, DEBUG) });
    const [{ resource, file }] = (await waitingBetween(route.edited.veranda.deps, route)).changes;
    await route.promote({ leave: [{ file, resource, field: 'commonAnnotations' }] });
    expect([route.show(PROD), await route.waiting()]).toEqual([overlay('prod', '1.1', 6), []]);
    await route.push({ [STAGING]: overlay('staging', '1.1', 9, DEBUG) });
    expect(await route.draft({ leave: [{ resource, field: (await route.waiting())[0]! }] })).toBeUndefined();
    expect(await route.waiting()).toEqual([]);
  });

  it('has it waiting again after a discard, a roll back or a revert with git', async () => {
    const route = await overlays();
    const { veranda } = route.edited;
    await route.push({ [STAGING]: overlay('staging', '1.1', 2, DEBUG) });
    const all = await route.waiting();
    await discard(veranda.deps, intentOf((await route.draft())!));
    expect(await route.waiting()).toEqual(all);

    const undo = await undoRevision(veranda.deps, { id: (await route.promote()).id, actor: AUTHOR });
    expect(await route.waiting()).toEqual([]);
    await approve(veranda.deps, { ...intentOf(undo, APPROVER), acknowledge: 'all' });
    expect(await route.waiting()).toEqual(all);

    await route.promote();
    await route.push({ [PROD]: overlay('prod', '1.0', 7) });
    expect([await route.waiting(), all.length]).toEqual([all, 2]);
  });

  it('knows what was carried over by hand, and promotes no more than was looked at', async () => {
    const route = await overlays();
    await route.push({ [STAGING]: overlay('staging', '1.1', 2) });
    await route.push({ [PROD]: overlay('prod', '1.1', 6) });
    await route.push({ [STAGING]: overlay('staging', '1.2', 2) });
    const { commit, since } = await waitingBetween(route.edited.veranda.deps, route);
    expect(since.reason).toBe('present');
    await route.push({ [STAGING]: overlay('staging', '1.3', 2) });
    await route.promote({ commit });
    expect([route.show(PROD), (await route.waiting()).length]).toEqual([overlay('prod', '1.2', 6), 1]);
  });

  it('offers what staging took back after production got it by hand', async () => {
    const route = await overlays();
    await route.push({ [STAGING]: overlay('staging', '2.0', 2), [PROD]: overlay('prod', '2.0', 6) });
    await route.push({ [STAGING]: overlay('staging', '1.0', 2) });
    await route.promote();
    expect(route.show(PROD)).toBe(overlay('prod', '1.0', 6));
  });

  it('offers a reverted promotion again though a later one followed it, until it is left out', async () => {
    const route = await overlays();
    const leave = (...fields: string[]) => ({ leave: fields.map((field) => ({ resource: null, field })) });
    const tag = 'images[name=nginx].newTag';
    await route.push({ [STAGING]: overlay('staging', '2.0', 2) });
    await route.promote();
    await route.push({ [STAGING]: overlay('staging', '2.0', 2, DEBUG) });
    await route.draft(leave('commonAnnotations'));
    expect(await route.waiting()).toEqual([]);
    await route.push({ [PROD]: overlay('prod', '1.0', 6) });
    expect(await route.waiting()).toContain(tag);
    await route.draft(leave(tag, 'commonAnnotations'));
    expect(await route.waiting()).toEqual([]);
  });

  it('refuses a state that is older than the last promotion, or not on the branch', async () => {
    const route = await overlays();
    const { veranda, url } = route.edited;
    await route.push({ [STAGING]: overlay('staging', '2.0', 2) });
    const older = git(url, 'rev-parse', 'main');
    await route.push({ [STAGING]: overlay('staging', '3.0', 2) });
    await route.promote();
    const draft = await veranda.create('r/./unreviewed', { type: 'copy', from: 'r.main' });
    const { stored } = await veranda.save(draft, { [STAGING]: overlay('staging', '4.0', 2) });
    const refusals = [older, stored.version].map((commit) => route.edited.preview(route.asked({ commit })));
    expect((await Promise.all(refusals)).flat()).toEqual([
      expect.stringMatching(/failed: .*has a later state/),
      expect.stringMatching(/failed: .*has no commit/),
    ]);
  });

  it("keeps production's line ends, whatever staging's editor saved", async () => {
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const route = await overlays({ 'web/canary/kustomization.yaml': crlf(overlay('canary', '1.0', 1)) });
    await route.push({ [STAGING]: `\uFEFF${crlf(overlay('staging', '1.1', 2, DEBUG))}` });
    await route.promote();
    expect(route.show(PROD)).toBe(overlay('prod', '1.1', 6, DEBUG));
    const canary = await new Route(route.edited, route.from, at('web/canary')).draft({}, 'canary');
    expect(Object.values(await route.edited.veranda.texts(canary!))).toEqual([
      crlf(overlay('canary', '1.1', 1, DEBUG)),
    ]);
  });

  it('copies no secret, and takes the rest', async () => {
    const secret = (name: string, ...lines: string[]) => ({
      [`web/${name}/secret.yaml`]: `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n${lines.map((it) => `  ${it}\n`).join('')}`,
      [`web/${name}/kustomization.yaml`]: overlay(name, lines.length > 1 ? '1.1' : '1.0', 2).replace(
        'base\n',
        'base\n  - secret.yaml\n',
      ),
    });
    const route = await overlays({
      ...secret('staging', 'password: first-of-staging'),
      ...secret('prod', 'password: of-production'),
    });
    await route.push(secret('staging', 'password: second-of-staging', 'token: token-of-staging'));
    expect(await route.edited.preview(route.asked())).toEqual([
      expect.stringMatching(/changed: .*No secret is promoted.*secret\.yaml/),
    ]);
    await route.promote();
    expect(route.show(PROD)).toContain('"1.1"');
    expect(route.show('web/prod/secret.yaml')).toMatch(/stringData:\n {2}password: of-production\n$/);
  });

  it('takes chosen differences of the built output', async () => {
    const route = await overlays({ [STAGING]: overlay('staging', '1.10', 2, DEBUG) });
    const field = 'spec.template.spec.containers[name=app].image';
    await route.promote({ only: [{ resource: 'Deployment/web', field }] });
    expect(route.show(PROD)).toBe(overlay('prod', '1.10', 6));
  });

  it('gives each environment a draft of its own, if asked', async () => {
    const route = await overlays({ 'web/canary/kustomization.yaml': overlay('canary', '1.0', 1) });
    await route.push({ [STAGING]: overlay('staging', '1.1', 2) });
    const packages = ['canary', 'prod'].map((part) => ({
      repository: 'r',
      package: '.',
      targets: [`web/${part}`],
      part,
    }));
    expect(await route.edited.run({ ...route.asked(), packages })).toEqual(['done: Drafted', 'done: Drafted']);
    expect(route.edited.lines('.', 'bump-prod')).toEqual(['-    newTag: "1.0" # prod', '+    newTag: "1.1" # prod']);
    expect(route.edited.lines('.', 'bump-canary')).toHaveLength(2);
  });

  it.each([['web/prod'], [undefined]])('goes from one branch to another, with the base: %s', async (target) => {
    const edited = await Edited.open(OVERLAYS);
    const checkout = new Checkout(edited.url);
    checkout.git('checkout', '--quiet', '-b', 'live');
    checkout.commit({ 'web/base/web.yaml': deployment().replace('replicas: 1', 'replicas: 4') });
    checkout.git('push', '--quiet', edited.url, 'live');
    await edited.veranda.register('live', { url: edited.url, branch: 'live' });
    const route = new Route(edited, at(target), at(target, 'live'));
    await route.push({
      [PROD]: overlay('prod', '1.1', 6),
      'web/base/web.yaml': deployment().replace('name: app', 'name: app\n          tty: true'),
    });
    if (target) {
      expect(await edited.preview(route.asked())).toEqual([expect.stringContaining('would also change web/staging')]);
      await route.promote({
        leave: [{ resource: 'Deployment/web', field: 'spec.template.spec.containers[name=app].tty' }],
      });
    } else await route.promote();
    expect(route.show(PROD, 'live')).toBe(overlay('prod', '1.1', 6));
    expect(route.show('web/base/web.yaml', 'live').match(/replicas: 4|tty/g)).toEqual(
      target ? ['replicas: 4'] : ['replicas: 4', 'tty'],
    );
    expect(await route.waiting()).toEqual([]);
  });
});

describe.skipIf(!hasProgram('helm'))('between values files', () => {
  const values = (tag: string, count: number) => `tag: "${tag}"\ncount: ${count}\n`;
  const CHART = {
    'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
    'chart/values.yaml': values('0', 1),
    'chart/templates/web.yaml': deployment('web', '"nginx:{{ .Values.tag }}"').replace('1 #', '{{ .Values.count }} #'),
    'chart/values-staging.yaml': values('1.0', 2),
    'chart/values-prod.yaml': values('1.0', 6),
  };
  const open = async () =>
    new Route(await Edited.open(CHART), at('chart#values-staging.yaml'), at('chart#values-prod.yaml'));

  it('takes what has changed', async () => {
    const route = await open();
    await route.push({ 'chart/values-staging.yaml': values('1.1', 2), 'chart/values.yaml': values('9', 1) });
    await route.promote();
    expect([route.show('chart/values-prod.yaml'), await route.waiting()]).toEqual([values('1.1', 6), []]);
  });

  it('takes a chosen difference', async () => {
    const route = await open();
    await route.promote({ only: [{ resource: 'Deployment/web', field: 'spec.replicas' }] });
    expect(route.show('chart/values-prod.yaml')).toBe(values('1.0', 2));
  });

  it.each([
    ['values: {tag: pinned}', ''],
    ['', ', ./pins/prod.yaml'],
  ])("asks if production's HelmRelease overrides it with %s%s", async (inline, later) => {
    const route = await open();
    await route.push({
      'pins/prod.yaml': 'tag: pinned\n',
      'clusters/prod/web.yaml': `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: web}\nspec:\n  interval: 5m\n  chart:\n    spec:\n      chart: ./chart\n      valuesFiles: [./chart/values.yaml, ./chart/values-prod.yaml${later}]\n      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}\n  ${inline}\n`,
      'chart/values-staging.yaml': values('1.1', 2),
    });
    await route.resolve('local', { upstream: 'nginx:1.1', local: 'nginx:pinned' });
  });

  describe.each([
    ['in the chart', (name: string) => `chart/values-${name}.yaml`],
    ['elsewhere', (name: string) => `envs/${name}/values.yaml`],
  ])('of Argo CD Applications, %s', (_where, fileOf) => {
    async function deployed(pin = '') {
      const edited = await Edited.open({
        'chart/Chart.yaml': CHART['chart/Chart.yaml'],
        'chart/values.yaml': CHART['chart/values.yaml'],
        'chart/templates/web.yaml': CHART['chart/templates/web.yaml'].replace('name: web', 'name: {{ .Release.Name }}'),
        [fileOf('staging')]: values('1.0', 2),
        [fileOf('prod')]: values('1.0', 6),
      });
      const application = (name: string, more = '') =>
        `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ${name}, namespace: argocd}\nspec:\n  project: default\n  destination: {name: in-cluster, namespace: ${name}}\n  source:\n    repoURL: "${edited.url}"\n    targetRevision: main\n    path: chart\n    helm:\n      valueFiles: [/${fileOf(name)}]\n${more}`;
      const route = new Route(edited, at('argo#Application/staging'), at('argo#Application/prod'));
      await route.push({
        'argo/apps.yaml': `${application('staging')}---\n${application('prod', pin)}`,
        [fileOf('staging')]: values('1.1', 2),
      });
      return route;
    }

    it('takes what has changed', async () => {
      const route = await deployed();
      await route.promote();
      expect(route.show(fileOf('prod'))).toBe(values('1.1', 6));
    });

    it.each(['parameters: [{name: tag, value: pinned}]', 'valuesObject: {tag: pinned}'])(
      'asks if production has %s',
      async (pin) => {
        const route = await deployed(`      ${pin}\n`);
        await route.resolve('local', { upstream: 'nginx:1.1', local: 'nginx:pinned' });
      },
    );
  });
});

describe('between kpt packages', () => {
  const site = (name: string, image: string, replicas: number) =>
    kptPackage(
      name,
      { 'web.yaml': deployment('web', image, name).replace('replicas: 1', `replicas: ${replicas}`) },
      `{ image: set-namespace:v0.4, configMap: { namespace: ${name} } }`,
    );
  const whole = (name: string, repository = 'r') => ({ repository, package: name });

  it.each(['r', 'other'])('takes what has changed through the pipeline of a package in %s', async (repository) => {
    const edited = await Edited.open({ ...site('staging', 'nginx:1.0', 2), ...site('prod', 'nginx:1.0', 6) });
    const home = repository === 'r' ? edited : await Edited.open(site('prod', 'nginx:1.0', 6));
    if (home !== edited) await edited.veranda.register(repository, { url: home.url });
    const route = new Route(edited, whole('staging'), whole('prod', repository));
    const map = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: flags\n  namespace: staging\n';
    await route.push({ ...site('staging', 'nginx:1.1', 2), 'staging/flags.yaml': map });
    const files = await edited.veranda.texts(await route.promote());
    expect(files['web.yaml']).toBe(site('prod', 'nginx:1.1', 6)['prod/web.yaml']);
    expect(files['flags.yaml']).toBe(map.replace('staging', 'prod'));
    expect(await route.waiting()).toEqual([]);
  });

  it('takes a chosen difference', async () => {
    const edited = await Edited.open({ ...site('staging', 'nginx:1.1', 2), ...site('prod', 'nginx:1.0', 6) });
    const route = new Route(edited, whole('staging'), whole('prod'));
    await route.promote({ only: [{ resource: 'Deployment/web', field: 'spec.replicas' }] });
    expect(route.show('prod/web.yaml')).toBe(site('prod', 'nginx:1.0', 2)['prod/web.yaml']);
  });

  it('moves the lock with an upgrade, and refuses one that the destination cannot take whole', async () => {
    const edited = await Edited.open({ 'README.md': '' });
    const { veranda } = edited;
    const release = async (workspace: string, image: string, from?: string) =>
      veranda.publish(await veranda.create(`r/blueprint/${workspace}`, from ? { type: 'copy', from } : undefined), {
        'web.yaml': deployment('web', image),
      });
    const first = await release('one', 'nginx:1.0');
    const second = await release('two', 'nginx:2.0', first.id);
    const third = await release('three', 'nginx:3.0', second.id);
    const clone = async (name: string, { id }: typeof first) =>
      veranda.publish(await veranda.create(`r/${name}/first`, { type: 'clone', from: id }));
    const [staging] = [await clone('staging', second), await clone('prod', second), await clone('old', first)];
    await veranda.publish(await veranda.create('r/staging/up', { type: 'upgrade', from: staging.id, to: third.id }));

    const promoted = await new Route(edited, whole('staging'), whole('prod')).promote();
    expect([promoted.upstreamLock?.ref, promoted.kptfile.metadata?.name]).toEqual(['blueprint/v3', 'prod']);
    expect(await edited.preview(new Route(edited, whole('staging'), whole('old')).asked())).toEqual([
      expect.stringContaining('r/staging has moved to blueprint/v3. Upgrade r/old to that first'),
    ]);
  });
});
