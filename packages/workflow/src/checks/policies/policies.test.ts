import { filesFromTexts, stringifyYaml } from '@veranda/krm';
import { STARTERS } from '@veranda/policy';
import { bareRepository, Checkout, hasProgram, policyYaml, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readerOfOne } from '../../catalog/reader';
import { unregisterRepository } from '../../catalog/registration';
import type { Revision } from '../../catalog/revision';
import { reportOn } from '../../pull-requests/report';
import { approve, propose, proposeDeletion } from '../../revisions/review/lifecycle';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
import { approveDeletion } from '../../variants/approve-deletion';
import { inbox } from '../../views/inbox/inbox';
import { coverageAfter, coverageOf } from '../../views/policies/list-policies';
import { checksOf } from '../run-checks';

const PINNED = STARTERS[0]!.text;
const FEW = policyYaml('few', 'object.spec.replicas <= 3');

const deployment = (name: string, ...images: string[]) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 1
  selector:
    matchLabels: {app: ${name}}
  template:
    metadata:
      labels: {app: ${name}}
    spec:
      containers:
${images.map((image, at) => `        - name: c${at}\n          image: ${image}\n`).join('')}`;

const overlay = (name: string) =>
  `resources: [../base]\nnamespace: ${name}\nimages:\n  - name: nginx\n    newTag: "1.27"\n`;
const SHOP = {
  'base/kustomization.yaml': 'resources: [web.yaml, old.yaml]\n',
  'base/web.yaml': deployment('web', 'nginx:1.26'),
  'base/old.yaml': deployment('old', 'redis:latest', 'envoy:1.31'),
  'dev/kustomization.yaml': overlay('dev'),
  'prod/kustomization.yaml': overlay('prod'),
};

const apply = (harness: Harness, ...texts: string[]) =>
  harness.deps.variants.apply({ yaml: texts.join('---\n') }, APPROVER);
const checkOf = async (harness: Harness, revision: Revision) =>
  (await checksOf(harness.deps, revision)).find(({ name }) => name === 'policies');
const placesIn = async (harness: Harness, revision: Revision) =>
  (await checkOf(harness, revision))?.findings.map((it) => it.file && `${it.severity} ${it.file}:${it.line}`);

async function shop(texts: Record<string, string>, ...policies: string[]) {
  const harness = await startHarness();
  const url = bareRepository();
  pushFolder(url, '', filesFromTexts(texts));
  await harness.register('shop', { url, deployment: true });
  if (policies.length > 0) await apply(harness, ...policies);
  const draft = await harness.create('shop/./edit', { type: 'copy', from: 'shop.main' });
  const edit = (path: string, old: string, replacement: string) =>
    harness.revision(draft.id).then((now) => harness.save(now, { [path]: texts[path]!.replace(old, replacement) }));
  return { harness, draft, edit };
}

async function site(...policies: string[]) {
  const harness = await startHarness();
  await harness.register('site', { deployment: true, labels: { tier: 'edge' } });
  await apply(harness, ...policies);
  return {
    harness,
    draft: await harness.save(await harness.create('site/web/one'), { 'web.yaml': deployment('web', 'nginx:1.26') }),
  };
}

describe.skipIf(!hasProgram('kustomize', 'helm'))('on built output', () => {
  it('judges the overlays of a repository that is not marked for deployment, and not its blueprints', async () => {
    const harness = await startHarness();
    const url = bareRepository();
    pushFolder(url, '', filesFromTexts(SHOP));
    await harness.register('shop', { url });
    await apply(harness, PINNED);
    const draft = await harness.create('shop/./edit', { type: 'copy', from: 'shop.main' });
    const edited = await harness.save(draft, {
      'prod/kustomization.yaml': overlay('prod').replace('"1.27"', 'latest'),
    });
    expect((await checkOf(harness, edited))?.passed).toBe(false);
    const blueprint = await harness.create('shop/blueprint/first');
    expect(
      await checkOf(harness, await harness.save(blueprint, { 'web.yaml': deployment('web', 'nginx') })),
    ).toBeUndefined();
    expect((await coverageOf(harness.deps, () => true)).size).toBe(1);
  });

  it("blocks a kustomization's tag at its line, until an admin waives that very value", async () => {
    const { harness, edit } = await shop(SHOP, PINNED);
    const draft = await edit('prod/kustomization.yaml', '"1.27"', 'latest');
    expect(await placesIn(harness, draft)).toEqual(['error prod/kustomization.yaml:5']);
    await expect(propose(harness.deps, intentOf(draft))).rejects.toThrow(
      /In prod: Deployment\/web breaks the policy pinned-images/,
    );
    expect(await inbox(harness.deps, () => true)).toMatchObject([{ kind: 'policy' }]);

    const [{ waiverName }] = (await checkOf(harness, draft))!.findings;
    await harness.deps.waivers.grant({ function: waiverName, revision: draft.id, reason: 'A trial', by: APPROVER });
    expect(await checkOf(harness, draft)).toMatchObject({
      passed: true,
      details: [expect.stringContaining('A trial')],
    });
    const twice = await edit('dev/kustomization.yaml', '"1.27"', 'latest');
    expect(await placesIn(harness, twice)).toEqual([
      'error dev/kustomization.yaml:5',
      'warning prod/kustomization.yaml:5',
    ]);
    await edit('dev/kustomization.yaml', '', '');
    const other = await edit('prod/kustomization.yaml', '"1.27"', 'latest\n    newName: httpd');
    expect(await checkOf(harness, other)).toMatchObject({ passed: false });
  });

  it("names the overlay's line, though its base has the same value", async () => {
    const scaled = `${overlay('prod')}replicas:\n  - name: web\n    count: 6\n`;
    const several = policyYaml(
      'several',
      "object.metadata.namespace != 'prod' || object.metadata.name != 'web' || object.spec.replicas > 1",
    );
    const { harness, edit } = await shop({ ...SHOP, 'prod/kustomization.yaml': scaled }, several);
    const draft = await edit('prod/kustomization.yaml', 'count: 6', 'count: 1');
    expect(await placesIn(harness, draft)).toEqual(['error prod/kustomization.yaml:8']);
    const patched = await harness.save(draft, {
      'prod/kustomization.yaml': `${overlay('prod')}patches: [{path: size.yaml}]\n`,
      'prod/size.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n',
    });
    expect(await placesIn(harness, patched)).toEqual(['error prod/size.yaml:5']);
  });

  it('blocks only what a draft introduces, and tells a line of a base once', async () => {
    const { harness, edit } = await shop(SHOP, PINNED);
    expect(await placesIn(harness, await edit('base/old.yaml', 'replicas: 1', 'replicas: 2'))).toEqual([
      'warning base/old.yaml:15',
    ]);
    const worse = await edit('base/old.yaml', 'envoy:1.31', 'envoy');
    expect(await placesIn(harness, worse)).toEqual(['error base/old.yaml:17', 'warning base/old.yaml:15']);
    expect((await checkOf(harness, worse))?.details[0]).toContain('In dev and 1 other target');
  });

  it.each([
    ['applied a policy', (other: Harness) => apply(other, FEW), 'blocked'],
    [
      'unregistered the repository',
      ({ deps }: Harness) => unregisterRepository(deps, 'shop', APPROVER),
      'no-such-repository',
    ],
  ])('approves nothing just after another replica has %s', async (_what, change, code) => {
    const { harness, edit } = await shop(SHOP);
    const proposal = await propose(harness.deps, intentOf(await edit('base/web.yaml', 'replicas: 1', 'replicas: 5')));
    await change(await startHarness({ controlUrl: harness.controlUrl }));
    await expect(approve(harness.deps, intentOf(proposal, APPROVER))).rejects.toMatchObject({ code });
  });

  it('blocks a copy of a published violation in another namespace', async () => {
    const inNamespace = (name: string) => deployment('old', 'redis').replace('name: old', `$&\n  namespace: ${name}`);
    const { harness, draft, edit } = await shop({ 'all/a.yaml': inNamespace('a') }, PINNED);
    await harness.save(draft, { 'all/b.yaml': inNamespace('b') });
    expect(await placesIn(harness, await edit('all/a.yaml', 'replicas: 1', 'replicas: 2'))).toEqual([
      'error all/b.yaml:16',
      'warning all/a.yaml:16',
    ]);
  });

  it.each([
    ['envs/dev', true],
    ['envs/staging', false],
  ])('takes a move of dev to %s for nothing new: %s', async (folder, passed) => {
    const { harness, draft } = await shop(SHOP, PINNED);
    const moved = await harness.save(draft, {
      'dev/kustomization.yaml': null,
      [`${folder}/kustomization.yaml`]: overlay('dev').replace('../', '../../'),
    });
    expect(await checkOf(harness, moved)).toMatchObject({ passed });
  });

  it("follows a package's Flux object to a folder outside it", async () => {
    const { harness } = await shop(SHOP, PINNED);
    const spec = {
      path: './dev',
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      images: [{ name: 'nginx', newTag: 'latest' }],
    };
    const object = {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: 'a' },
      spec,
    };
    const draft = await harness.save(await harness.create('shop/sync/one'), { 'flux.yaml': stringifyYaml(object) });
    expect(await placesIn(harness, draft)).toContain('error flux.yaml:12');
  });

  it('denies someone who may not read the base too, and quotes nothing of it', async () => {
    const harness = await startHarness();
    const { catalog, compute } = harness.deps;
    const [url, own] = [bareRepository(), overlay('dev').replace('../', '../../')];
    pushFolder(url, '', filesFromTexts({ ...SHOP, 'team/dev/kustomization.yaml': own }));
    await harness.register('base', { url, directory: 'base' });
    await harness.register('team', { url, directory: 'team', deployment: true });
    await apply(harness, PINNED);
    const draft = await harness.save(await harness.create('team/./edit', { type: 'copy', from: 'team.main' }), {
      'dev/kustomization.yaml': own.replace('"1.27"', 'latest'),
    });
    const deps = { ...harness.deps, reader: readerOfOne(catalog, compute, 'team', harness.controlUrl) };
    await expect(propose(deps, intentOf(draft))).rejects.toThrow('the policy pinned-images in what it builds from');
    expect(JSON.stringify(await checksOf(deps, draft))).not.toMatch(/Deployment|web\.yaml/);
  });

  it('judges the overlays that a deletion takes back to an earlier release', async () => {
    const { harness } = await shop({ 'other/web.yaml': deployment('other', 'redis:7') });
    const first = await harness.publish(await harness.create('shop/base/one'), {
      'kustomization.yaml': 'resources: [web.yaml]\n',
      'web.yaml': deployment('web', 'redis'),
    });
    const second = await harness.publish(await harness.create('shop/base/two', { type: 'copy', from: first.id }), {
      'web.yaml': deployment('web', 'redis:7'),
    });
    await harness.publish(await harness.create('shop/./dev', { type: 'copy', from: 'shop.main' }), {
      'dev/kustomization.yaml': overlay('dev'),
    });
    await apply(harness, PINNED);
    const proposal = await proposeDeletion(harness.deps, intentOf(await harness.revision(second.id)));
    await expect(approveDeletion(harness.deps, intentOf(proposal, APPROVER))).rejects.toThrow(
      'In dev: Deployment/web breaks the policy pinned-images',
    );
  });

  it("points at a chart's value, in the file that its target reads", async () => {
    const chart = {
      'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'web/values.yaml': 'image:\n  repository: nginx\n  tag: "1.27"\nresources: {}\n',
      'web/values-prod.yaml': 'image:\n  tag: "1.26"\n  repository: nginx\n',
      'web/templates/web.yaml': deployment('web', '{{ .Values.image.repository }}:{{ .Values.image.tag }}'),
    };
    const { harness, edit } = await shop(chart, PINNED, STARTERS[1]!.text);
    expect(await placesIn(harness, await edit('web/values.yaml', '"1.27"', 'latest'))).toEqual([
      'error web/values.yaml:3',
      'warning web/values.yaml:4',
      'warning web/values.yaml:4',
    ]);
  });

  it('shows what violates each today, and what an edited one would flag, and writes nothing', async () => {
    const { harness } = await shop(SHOP, PINNED, FEW);
    const { deps } = harness;
    const found = async (coverage: ReturnType<typeof coverageOf>) =>
      (await deps.policySurvey.of(await coverage, deps.reader, Number.POSITIVE_INFINITY)).violations.map(
        ({ policy, target, revision, file, line }) => `${policy} ${target} ${revision?.id} ${file}:${line}`,
      );
    const today = ['pinned-images dev shop.main base/old.yaml:15', 'pinned-images prod shop.main base/old.yaml:15'];
    expect(await found(coverageOf(deps, () => true))).toEqual(today);
    expect(await found(coverageOf(deps, () => false))).toEqual([]);
    const stricter = policyYaml('few', 'object.spec.template.spec.containers.size() == 1');
    expect(await found(coverageAfter(deps, stricter))).toEqual([
      'few dev shop.main base/old.yaml:13',
      'few prod shop.main base/old.yaml:13',
    ]);
    expect(await found(coverageOf(deps, () => true))).toEqual(today);
  });
});

it('points at the setter that gives a value', async () => {
  const { harness, draft } = await site(PINNED);
  const kptfile = `${(await harness.texts(draft)).Kptfile}pipeline:\n  mutators:\n    - image: ghcr.io/kptdev/krm-functions-catalog/apply-setters:v0.2\n      configMap:\n        tag: latest\n`;
  const saved = await harness.save(draft, {
    Kptfile: kptfile,
    'web.yaml': deployment('web', 'nginx:1.26 # kpt-set: nginx:${tag}'),
  });
  expect(await placesIn(harness, saved)).toEqual([`error Kptfile:${kptfile.trimEnd().split('\n').length}`]);
});

it('takes oldObject from the branch, for updates and deletions, and only shows a Warn', async () => {
  const { harness, draft } = await site(
    policyYaml('grows', 'object.spec.replicas >= oldObject.spec.replicas', { rule: { operations: ['UPDATE'] } }),
    policyYaml('stays', 'false', { rule: { operations: ['DELETE'] }, actions: ['Warn'] }),
  );
  const published = await harness.publish(await harness.replace(draft, 'web.yaml', 'replicas: 1', 'replicas: 3'));
  const next = await harness.create('site/web/two', { type: 'copy', from: published.id });
  const fewer = await harness.replace(next, 'web.yaml', 'replicas: 3', 'replicas: 2');
  expect(await placesIn(harness, fewer)).toEqual(['error web.yaml:6']);
  expect(await checkOf(harness, await harness.save(fewer, { 'web.yaml': null }))).toMatchObject({
    passed: true,
    details: [expect.stringContaining('Keep to stays')],
  });
});

it('judges the removal of a package, which can be waived, but not the deletion of an old tag', async () => {
  const { harness, draft } = await site(policyYaml('stays', 'false', { rule: { operations: ['DELETE'] } }));
  const { deps } = harness;
  const first = await harness.publish(draft);
  await harness.publish(await harness.create('site/web/two', { type: 'copy', from: first.id }), { NOTES: 'Ours\n' });
  const proposed = async (id: string) => proposeDeletion(deps, intentOf(await harness.revision(id)));
  await approveDeletion(deps, intentOf(await proposed(first.id), APPROVER));

  const removal = await proposed('site.web.main');
  await expect(approveDeletion(deps, intentOf(removal, APPROVER))).rejects.toThrow('Keep to stays');
  expect((await reportOn(deps, [removal])).status).toMatchObject({ state: 'failure' });
  const [{ waiverName }] = (await checkOf(harness, removal))!.findings;
  await deps.waivers.grant({ function: waiverName, revision: removal.id, reason: 'Closed', by: APPROVER });
  await approveDeletion(deps, intentOf(removal, APPROVER));
  await expect(harness.revision(removal.id)).rejects.toMatchObject({ code: 'no-such-revision' });
});

it('judges a proposal by a policy that comes after it, with its parameter', async () => {
  const { harness, draft } = await site(FEW);
  const proposal = await propose(harness.deps, intentOf(draft));
  const limit = (most: string) =>
    stringifyYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'limits' }, data: { most } });
  await apply(
    harness,
    policyYaml('few', 'object.spec.replicas <= int(params.data.most)', { parameter: 'limits' }),
    limit('0'),
  );
  await expect(approve(harness.deps, intentOf(proposal, APPROVER))).rejects.toThrow('Keep to few');
  await apply(harness, limit('1'));
  expect((await approve(harness.deps, intentOf(proposal, APPROVER))).isPublished).toBe(true);
});

it('holds for deployment repositories, unless it is narrowed', async () => {
  const narrowed = (name: string, key: string, value: string) =>
    policyYaml(name, 'false', { annotations: { [`veranda.dev/${key}`]: value } });
  const { harness } = await site(
    policyYaml('all', 'false'),
    narrowed('edge', 'repository-selector', 'tier in (edge)'),
    narrowed('named', 'repositories', 'core, blueprints'),
  );
  await harness.register('core', { deployment: true });
  await harness.register('blueprints', { labels: { tier: 'edge' } });
  const holding = [...(await coverageOf(harness.deps, () => true))].map(([{ settings }, [set]]) => [
    settings.name,
    set!.policies.map(({ name }) => name),
  ]);
  expect(Object.fromEntries(holding)).toEqual({ site: ['all', 'edge'], core: ['all', 'named'], blueprints: ['named'] });
  await expect(apply(harness, narrowed('slip', 'repository', 'core'))).rejects.toThrow(
    /objects.yaml:\d+: .*means nothing here/,
  );
  await expect(apply(harness, policyYaml('slip', 'object.spec.replicas >'))).rejects.toThrow(/objects.yaml:\d+: /);
});

it('blocks while a pushed policy cannot be read', async () => {
  const { harness, draft } = await site(FEW);
  const control = new Checkout(harness.controlUrl);
  control.commit({ 'policies/few.yaml': FEW.replace('spec:', 'spec: [') });
  control.git('push');
  await harness.refresh();
  await expect(propose(harness.deps, intentOf(draft))).rejects.toThrow(
    /policies\/few.yaml:\d+ of the control repository cannot be read/,
  );
});

it.each(['PLANTED-value', 'zq'])('does not quote the secret %s', async (key) => {
  const rule = { apiGroups: [''], resources: ['secrets'] };
  const { harness, draft } = await site(
    policyYaml('quotes', 'false', { rule, validation: { messageExpression: '"It holds " + object.data.key' } }),
  );
  const secret = stringifyYaml({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db' },
    stringData: { key },
  });
  const check = await checkOf(harness, await harness.save(draft, { 'secret.yaml': secret }));
  expect(check?.details).toEqual([expect.stringContaining('It holds ‹secret›')]);
  expect(JSON.stringify(check)).not.toMatch(/PLANTED|UExBTlRF|enE=/);
});
