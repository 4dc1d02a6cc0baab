import { git, hasProgram } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { deployment, Edited, kptPackage } from './edits.test.support';

const image = { name: 'nginx', newTag: '1.10' };
const targets = (...names: string[]) => [{ repository: 'r', package: '.', targets: names }];
const overlay = (more = '') => `resources:\n  - ../base\n${more}`;
const OVERLAYS = {
  'base/kustomization.yaml': 'resources:\n  - web.yaml\n',
  'base/web.yaml': deployment(),
  'dev/kustomization.yaml': overlay('images:\n  - name: nginx\n    newTag: 1.9.1 # pinned\n'),
  'qa/kustomization.yaml': overlay(),
  'prod/kustomization.yaml': overlay(),
};

describe.skipIf(!hasProgram('kustomize'))('an edit of targets', () => {
  it('goes into the entry of each selected overlay, and into no other', async () => {
    const edited = await Edited.open({ ...OVERLAYS, 'loose/web.yaml': deployment('loose') });
    const asked = { image, packages: targets('dev', 'qa', 'loose') };
    expect(await edited.run(asked)).toEqual(['done: Drafted']);
    expect(git(edited.url, 'diff', '--name-only', 'main', 'veranda/bump').split('\n')).toEqual([
      'dev/kustomization.yaml',
      'loose/web.yaml',
      'qa/kustomization.yaml',
    ]);
    expect(edited.lines('.').filter((line) => line.startsWith('+'))).toEqual([
      '+    newTag: "1.10" # pinned',
      '+          image: nginx:1.10',
      '+images:',
      '+  - name: nginx',
      '+    newTag: "1.10"',
    ]);
    await edited.veranda.publish(await edited.veranda.revision('r.bump'));
    expect(await edited.run(asked)).toEqual(['done: Already so']);
  });

  it('labels and annotates only metadata, and patches a field', async () => {
    const edited = await Edited.open(OVERLAYS);
    const packages = targets('qa');
    for (const [name, asked] of Object.entries({
      label: { label: { key: 'team', value: 'a' } },
      annotation: { annotation: { key: 'team', value: 'a' } },
      field: { field: { kind: 'Deployment', path: 'spec.replicas', value: 3 } },
    })) {
      const { groups } = await edited.groups({ ...asked, packages });
      expect(groups[0]?.sample?.sources.files.map(({ path }) => path)).toEqual(['qa/kustomization.yaml']);
      expect(groups[0]?.sample?.built?.changes.map(({ path }) => path.slice(0, 2).join('.'))).toEqual([
        name === 'field' ? 'spec.replicas' : `metadata.${name}s`,
      ]);
    }
    expect(await edited.preview({ packages, function: { image: 'set-labels', configMap: { team: 'a' } } })).toEqual([
      expect.stringMatching(/^qa: changed: .*changes selectors/),
    ]);
  });

  it('tells of an overlay on a kpt package, and edits one inside it', async () => {
    const { 'base/kustomization.yaml': kustomization, 'base/web.yaml': web, ...overlays } = OVERLAYS;
    const edited = await Edited.open({
      ...kptPackage('base', { 'kustomization.yaml': kustomization, 'web.yaml': web }),
      ...overlays,
      ...kptPackage('own', OVERLAYS),
    });
    const packages = [{ repository: 'r', package: 'base' }];
    expect(await edited.preview({ packages, function: { image: 'set-image', configMap: image } })).toEqual([
      expect.stringMatching(/also changes what builds on it: prod, qa/),
    ]);
    await edited.run({ image, packages: [{ repository: 'r', package: 'own', targets: ['own/dev'] }] });
    expect(edited.lines('own')).toEqual(['-    newTag: 1.9.1 # pinned', '+    newTag: "1.10" # pinned']);
  });

  it("asks before a copied setting overrides a sibling's own patch", async () => {
    const edited = await Edited.open({
      ...OVERLAYS,
      'prod/kustomization.yaml': overlay('patches: [{path: size.yaml}]\n'),
      'prod/size.yaml': deployment().replace(/ {2}replicas:.*/s, '  replicas: 20\n'),
    });
    const draft = await edited.veranda.create('r/./first', { type: 'copy', from: 'r.main' });
    const { id, stored } = await edited.veranda.save(draft, {
      'qa/kustomization.yaml': overlay('replicas: [{name: web, count: 3}]\n'),
    });
    expect(
      await edited.preview({ packages: targets('prod'), change: { revision: id, version: stored.version } }),
    ).toEqual([expect.stringMatching(/^prod: conflicts: 1 conflict.*spec.replicas/)]);
  });

  const flux = (more: string) =>
    `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web, namespace: flux-system}\nspec:\n  path: ./dev\n  sourceRef: {kind: GitRepository, name: flux-system}\n  ${more}\n`;

  it('keeps a variable, and edits what Flux fills in for it', async () => {
    const edited = await Edited.open({
      'base/kustomization.yaml': OVERLAYS['base/kustomization.yaml'],
      'base/web.yaml': deployment(),
      'dev/kustomization.yaml': overlay(`images:\n  - name: nginx\n    newTag: \${TAG}\n`),
      'clusters/a/web.yaml': flux('postBuild: {substitute: {TAG: v1.2}}'),
      'clusters/b/web.yaml': flux('postBuild: {substitute: {TAG: v1.2}}'),
    });
    await edited.run({ image: { name: 'nginx', newTag: 'v1.3' } });
    expect(edited.lines('.').filter((line) => line.startsWith('+'))).toEqual(
      Array(2).fill('+  postBuild: {substitute: {TAG: v1.3}}'),
    );
  });

  it('says so if the Flux Kustomization of an overlay keeps the edit from being deployed', async () => {
    const edited = await Edited.open({
      ...OVERLAYS,
      'clusters/a/web.yaml': flux('images: [{name: nginx, newTag: pinned}]'),
    });
    expect(await edited.preview({ image, packages: targets('dev') })).toEqual([
      expect.stringMatching(/flux-system\/web deploys it with settings of its own, so the edit does not reach that/),
    ]);
  });

  it("sets a chart's version in the list of an ApplicationSet, and keeps its template", async () => {
    const edited = await Edited.open({
      'argo/set.yaml': `apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: web}\nspec:\n  generators:\n    - list:\n        elements:\n          - {env: qa, version: 1.9.0}\n          - {env: prod, version: 1.8.0}\n  template:\n    metadata: {name: 'web-{{env}}'}\n    spec:\n      source: {repoURL: 'http://127.0.0.1:9/charts', chart: web, targetRevision: '{{version}}'}\n`,
    });
    await edited.run({ chart: { name: 'web', version: '2.0.0' } });
    expect(
      edited
        .lines('.')
        .filter((line) => line.startsWith('+'))
        .join('\n'),
    ).toMatch(/^.*qa, version: 2.0.0.*\n.*prod, version: 2.0.0.*$/);
  });

  it('takes the change of one overlay to its siblings', async () => {
    const replicas = (count: number) => overlay(`replicas:\n  - name: web\n    count: ${count}\n`);
    const edited = await Edited.open({
      ...OVERLAYS,
      'dev/kustomization.yaml': replicas(1),
      'qa/kustomization.yaml': replicas(1),
      'prod/kustomization.yaml': replicas(9),
    });
    const draft = await edited.veranda.create('r/./first', { type: 'copy', from: 'r.main' });
    const { id, stored } = await edited.veranda.save(draft, { 'dev/kustomization.yaml': replicas(2) });
    const asked = { packages: targets('qa', 'prod'), change: { revision: id, version: stored.version } };
    expect(await edited.preview(asked)).toEqual([
      expect.stringMatching(/^prod: conflicts: 1 conflict/),
      'qa: changed: Changed',
    ]);
    expect(await edited.run(asked)).toEqual(['done: Drafted, with conflicts in 1 target']);
    expect(edited.lines('.')).toEqual(['-    count: 1', '+    count: 2']);
  });
});

describe.skipIf(!hasProgram('kustomize') || !hasProgram('helm'))('an edit of releases', () => {
  const release = (name: string, chart: string) =>
    `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: ${name}\n  namespace: flux-system\nspec:\n  interval: 1h\n  chart:\n    spec:\n${chart}`;
  const local = '      chart: ./chart\n      sourceRef: { kind: GitRepository, name: flux-system }\n';
  const remote =
    '      chart: redis\n      version: 1.0.0\n      sourceRef: { kind: HelmRepository, name: elsewhere }\n';

  it("sets a release's values and its chart's version, and leaves the release beside it", async () => {
    const edited = await Edited.open({
      'chart/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'chart/values.yaml': 'image:\n  repository: nginx\n  tag: "1.9"\n',
      'chart/templates/web.yaml': deployment(
        '{{ .Release.Name }}',
        '{{ .Values.image.repository }}:{{ .Values.image.tag }}',
      ).replace(' # enough', ''),
      'apps/kustomization.yaml': 'resources:\n  - all.yaml\n',
      'apps/all.yaml': [
        release('one', local),
        release('two', local),
        release('cache', remote),
        release('queue', remote),
      ].join('---\n'),
    });
    const { index } = await edited.veranda.deps.survey.of(
      await edited.veranda.deps.catalog.repository('r'),
      edited.veranda.deps.reader,
      false,
    );
    const all = (await index?.all()) ?? [];
    const named = (end: string) => targets(all.find(({ name }) => name.endsWith(end))?.name ?? end);
    expect(await edited.run({ image, packages: named('one') })).toEqual(['done: Drafted']);
    expect(edited.lines('.')).toEqual(['+  values:', '+    image:', '+      tag: "1.10"']);
    expect(await edited.run({ chart: { name: 'redis', version: '1.1.0' }, packages: named('queue') }, 'chart')).toEqual(
      ['done: Drafted'],
    );
    expect(git(edited.url, 'show', 'veranda/chart:apps/all.yaml').match(/version: .*/g)).toEqual([
      'version: 1.0.0',
      'version: 1.1.0',
    ]);
  });
});
