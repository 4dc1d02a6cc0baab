import type { Job, JobRequest, Revision, Site } from '@veranda/api';
import { git } from '@veranda/testing';
import { afterEach, beforeEach, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { editDraft, openShops, publishAll, reconciledSites, rolloutOf, runJob, stepFor } from '../support/fleet';
import { refusal } from '../support/refusal';
import { Server } from '../support/server';
import { type Edit, SHOP, SITE_EDITS } from '../support/shop';
import { apply, setYaml, targetOf, variantYaml } from '../support/variants';

const { memory, cache, port } = SITE_EDITS;
const OWN_EDITS: Record<string, Edit[]> = {
  bergen: [memory],
  berlin: [memory, cache],
  kyoto: [memory, port],
  lyon: [['deployment.yaml', 'memory: 256Mi', 'memory: 2Gi']],
  seoul: [port],
};

let server: Server;
let api: Client;
let remote: string;
let update: Revision;

beforeEach(async () => {
  server = await Server.start();
  api = server.api;
  remote = await api.register('sites', { deployment: true });
});
afterEach(() => server.stop());

async function openFleet() {
  const region = (name: string, packageNames: string[]) => ({
    repositories: [{ name: 'sites', packageNames }],
    template: { labels: { region: name } },
  });
  const targets = [
    region('europe', ['bergen', 'berlin', 'lyon', 'porto']),
    region('asia', ['busan', 'kyoto', 'seoul']),
  ];
  update = await openShops(api, targets, (site) => OWN_EDITS[site.package] ?? []);
}

const sites = async (...names: string[]) =>
  (await reconciledSites(api)).filter((site) => names.length === 0 || names.includes(site.package));
const byName = <T>(rows: Site[], read: (site: Site) => T) =>
  Object.fromEntries(rows.map((site) => [site.package, read(site)]));
const namesIn = (group: { sites: { revision: { package: string } }[] }) => group.sites.map((it) => it.revision.package);
const outcomes = ({ items }: Job) => items.map(({ state, message }) => `${state}: ${message}`);
const deployed = (path: string) => git(remote, 'show', `main:${path}`);

async function expectNothingRepeated(request: JobRequest) {
  const refs = () => [git(remote, 'for-each-ref'), git(server.dataDir, '-C', 'control.git', 'rev-parse', 'main')];
  const before = refs();
  expect(outcomes(await runJob(api, request)).filter((it) => !it.startsWith('done'))).toEqual([]);
  await reconciledSites(api);
  expect(refs()).toEqual(before);
}

it('lists each site with its hand edits, filters, and refuses a job that could only fail', async () => {
  await openFleet();
  await expect
    .poll(async () => byName(await sites(), ({ drift }) => drift?.count), { timeout: 60_000 })
    .toEqual({ bergen: 1, berlin: 2, busan: 0, kyoto: 3, lyon: 1, porto: 0, seoul: 2 });
  expect((await sites('bergen'))[0]).toMatchObject({
    stage: 'published',
    render: 'clean',
    wanted: { revision: 1 },
    newer: { revision: 2 },
    canRollBack: false,
    drift: { examples: [expect.stringMatching(/^Deployment\/web .*limits\.memory$/)] },
  });
  const found = async (query: object) => (await reconciledSites(api, query)).map((site) => site.package);
  expect(await found({ labels: 'region=asia' })).toEqual(['busan', 'kyoto', 'seoul']);
  expect(await found({ labels: 'region=asia,region=europe', q: 'BER' })).toEqual(['bergen', 'berlin']);
  await expect(found({ labels: 'region' })).rejects.toMatchObject(refusal(400, expect.any(String), 'key=value'));

  const [site] = (await sites()) as [Site];
  const draft = await api.create('blueprints/shop/unfinished', { type: 'copy', from: update.id });
  const submit = (body: JobRequest) => api.call('POST /jobs', { body });
  await expect(submit(rolloutOf(draft, [site]))).rejects.toThrow('is not published');
  await expect(submit(rolloutOf(update, [site, site]))).rejects.toThrow('named twice');
  expect((await api.call('GET /jobs')).items.map(({ action }) => action)).toEqual(['approve', 'propose']);
});

it('takes a rollout through its conflicts and its review, back, and out again', async () => {
  await openFleet();
  // It rolls out to a few sites first, then to the rest.
  const versions = async () =>
    (await api.call('GET /fleet/versions')).items.map((it) => [
      it.upstream.revision,
      it.published,
      it.draft,
      it.blocked,
    ]);
  const trial = await runJob(api, {
    action: 'rollout',
    to: update.id,
    variants: ['shop-sites-bergen', 'gone', 'shop-sites-porto'],
  });
  expect(outcomes(trial)).toEqual([
    'done: Drafted, with 1 conflict',
    'failed: There is no variant "gone".',
    'done: Drafted',
  ]);
  expect(await versions()).toEqual([
    [2, 0, 1, 1],
    [1, 5, 0, 0],
  ]);

  const rollout = rolloutOf(update, await sites());
  expect(await runJob(api, rollout)).toMatchObject({ state: 'finished', done: 7 });
  expect(await versions()).toEqual([[2, 0, 3, 4]]);
  await expectNothingRepeated(rollout);

  // It settles identical conflicts once, and only those.
  expect(outcomes(await runJob(api, stepFor('propose', await sites('lyon'))))[0]).toMatch(/^failed: .*1 open conflict/);
  const { items: groups } = await api.call('GET /fleet/conflicts');
  expect(groups.map(namesIn)).toEqual([['bergen', 'berlin', 'kyoto'], ['berlin'], ['lyon']]);
  const [widespread, cacheTime, lyon] = groups.map(({ conflict }) => conflict.signature) as [string, string, string];

  const variants = (await sites('bergen', 'berlin', 'kyoto', 'lyon')).map(({ variant }) => variant);
  const decide = (signature: string, resolution: { yaml: string } | { take: 'local' | 'upstream' }): JobRequest => ({
    action: 'resolve',
    variants,
    decisions: [{ signature, resolution }],
  });
  expect(await runJob(api, decide(widespread, { yaml: '[broken' }))).toMatchObject({ failed: 3 });
  expect(outcomes(await runJob(api, decide(widespread, { yaml: '1536Mi' })))).toEqual([
    'done: Resolved 1 conflict',
    'done: Resolved 1 conflict; 1 left',
    'done: Resolved 1 conflict',
    'done: None of these conflicts is open any more',
  ]);
  await expectNothingRepeated(decide(widespread, { take: 'upstream' }));
  await runJob(api, decide(cacheTime, { take: 'local' }));
  await runJob(api, decide(lyon, { take: 'upstream' }));
  expect((await api.call('GET /fleet/conflicts')).items).toEqual([]);

  // It groups the review by identical change, what fails and the outliers first.
  const [busan] = (await sites('busan')) as [Site];
  await editDraft(api, busan, [['Kptfile', 'configPath: setters.yaml', 'configPath: missing.yaml']]);
  await reconciledSites(api);
  const { items } = await api.call('GET /fleet/changes');
  expect(items.map((group) => [group.renders, ...namesIn(group)])).toEqual([
    [false, 'busan'],
    [true, 'berlin'],
    [true, 'lyon'],
    [true, 'bergen', 'kyoto'],
    [true, 'porto', 'seoul'],
  ]);
  expect(items[1]).toMatchObject({
    extra: [{ file: 'deployment.yaml', before: '1Gi', after: '1536Mi' }],
    missing: [{ file: 'deployment.yaml' }, { file: 'settings.yaml', before: '60s', after: '30s' }],
  });

  // It proposes, rejects and approves with every check of a single revision.
  const proposal = stepFor('propose', await sites());
  const proposed = await runJob(api, proposal);
  expect(outcomes(proposed).filter((it) => it !== 'done: Proposed')).toEqual([
    expect.stringMatching(/^failed: busan .* The render fails/),
  ]);

  const reviewed = await sites('bergen', 'berlin', 'kyoto', 'lyon', 'porto', 'seoul');
  const rejection = stepFor('reject', await sites('seoul'), 'Not during the sale');
  await runJob(api, rejection);
  await expectNothingRepeated(rejection);
  await editDraft(api, (await sites('seoul'))[0] as Site, [['quota.yaml', '"10"', '"99"']]);
  await runJob(api, stepFor('propose', await sites('seoul')));

  const approved = await runJob(api, stepFor('approve', reviewed));
  expect(outcomes(approved)).toEqual([
    ...Array(5).fill('done: Published as v2'),
    expect.stringMatching(/^failed: Tester changed seoul .* after you read it/),
  ]);
  await expectNothingRepeated(stepFor('approve', reviewed.slice(0, 5)));
  expect(deployed('kyoto/deployment.yaml')).toMatch(/namespace: kyoto[\s\S]*web:2\.0[\s\S]*memory: 1536Mi/);
  expect(deployed('kyoto/service.yaml')).toContain('port: 8080');
  expect(deployed('berlin/settings.yaml')).toContain('CACHE_TIME: 15m');
  expect(deployed('seoul/deployment.yaml')).toContain('web:1.0');

  // It rolls back to the very bytes of the revision before, and only once.
  const rollback = stepFor('rollback', await sites('berlin', 'lyon', 'porto'), 'The tills are slow');
  expect(outcomes(await runJob(api, rollback))).toEqual(
    ['berlin', 'lyon', 'porto'].map((name) => `done: Proposed to undo ${name} v2, from shop v2 back to shop v1`),
  );
  await expectNothingRepeated(rollback);
  expect(deployed('lyon/deployment.yaml')).toContain('web:2.0');

  await runJob(api, stepFor('approve', await sites('berlin', 'lyon', 'porto')));
  await expectNothingRepeated(rollback);
  for (const site of await sites('berlin', 'lyon', 'porto')) {
    expect(site).toMatchObject({ stage: 'published', open: null, published: { revision: 3 }, wanted: { revision: 1 } });
    expect(git(remote, 'diff', `${site.package}/v1`, 'main', '--', site.package)).toBe('');
  }
  expect(outcomes(await runJob(api, stepFor('rollback', await sites('seoul'))))).toEqual([
    'failed: seoul v1 is the first revision.',
  ]);

  // It rolls out again after a roll back.
  await runJob(api, rolloutOf(update, await sites('porto')));
  await publishAll(api, { q: 'porto' });
  expect(git(remote, 'diff', 'porto/v2', 'porto/v4', '--', 'porto')).toBe('');

  // It gives up a rollout that nobody has worked on.
  const atLyon = await sites('lyon');
  const before = git(remote, 'for-each-ref', 'refs/heads');
  expect(outcomes(await runJob(api, rolloutOf(update, atLyon)))).toEqual(['done: Drafted, with 1 conflict']);
  expect(outcomes(await runJob(api, rolloutOf({ id: 'blueprints.shop.first' }, atLyon)))).toEqual([
    'done: Already has shop v1',
  ]);
  expect(git(remote, 'for-each-ref', 'refs/heads')).toBe(before);
});

it("refuses to roll back what is the variant's own doing", async () => {
  await api.register('blueprints');
  await api.publish(await api.create('blueprints/shop/first'), SHOP);
  const solo = (tier: string) =>
    variantYaml('solo', {
      upstream: { repo: 'blueprints', package: 'shop', revision: 1 },
      downstream: { repo: 'sites', package: 'solo' },
      packageContext: { data: { tier } },
    });
  for (const tier of ['small', 'large']) {
    await apply(api, solo(tier));
    await api.publish(await targetOf(api, 'solo'));
  }
  expect(outcomes(await runJob(api, stepFor('rollback', await sites('solo'))))[0]).toMatch(/Edit the variant\.$/);
  expect((await sites('solo'))[0]).toMatchObject({ stage: 'published', open: null });
});

it("reviews a new set's first drafts as one change", async () => {
  await api.register('blueprints');
  await api.publish(await api.create('blueprints/shop/first'), SHOP);
  const targets = [{ repositories: [{ name: 'sites', packageNames: ['lima', 'quito'] }] }];
  await apply(api, setYaml('andes', { upstream: { repo: 'blueprints', package: 'shop', revision: 1 }, targets }));
  await reconciledSites(api);
  const { items } = await api.call('GET /fleet/changes');
  expect(items.map(namesIn)).toContainEqual(['lima', 'quito']);
});

it('marks waived functions, and a blueprint tag that has moved', async () => {
  const blueprint = await api.register('moving');
  const first = await api.publish(await api.create('moving/shop/first'));
  const upstream = { repo: 'moving', package: 'shop', revision: 1 };
  const pipeline = { mutators: [{ image: 'example.com/unknown:v1' }] };
  await apply(api, variantYaml('marked', { upstream, downstream: { repo: 'sites', package: 'marked' }, pipeline }));
  const draft = await targetOf(api, 'marked');
  await api.call('POST /revisions/:id/waivers', {
    params: { id: draft.id },
    body: { function: 'example.com/unknown:v1', scope: 'revision', reason: 'It runs in CI' },
  });
  await api.publish(draft);
  expect(await sites('marked')).toMatchObject([{ render: 'clean', waived: 1, tagMoved: false, untagged: null }]);

  await api.publish(await api.create('moving/shop/second', { type: 'copy', from: first.id }), { 'NOTE.md': 'Moved' });
  git(blueprint, 'tag', '-f', 'shop/v1', 'shop/v2');
  git(blueprint, 'tag', '-d', 'shop/v2');
  expect(await sites('marked')).toMatchObject([{ tagMoved: true }]);
});
