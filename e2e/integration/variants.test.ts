import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Value } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { git, pushFolder, scratchFolder } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Client } from '../support/client';
import { refusal } from '../support/refusal';
import { WEB } from '../support/samples';
import { Server } from '../support/server';
import { apply, configMapYaml, settled, targetOf, variantYaml } from '../support/variants';

const LIMITS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: limits
  annotations:
    kpt.dev/config-injection: optional
data:
  users: "10" # the default
`;
const REPLICAS = (count: number) => ({
  image: 'search-replace:v0.2',
  configMap: { 'by-path': 'spec.replicas', 'put-value': String(count) },
  selectors: [{ kind: 'Deployment' }],
});

let server: Server;
let api: Client;
let blueprints: string;
let sites: string;

/** web v1; v2 with 3 replicas and port 8080; v3 with 4 replicas and more memory as well. */
beforeAll(async () => {
  server = await Server.start();
  api = server.api;
  blueprints = await api.register('blueprints');
  sites = await api.register('sites', { deployment: true });
  const v1 = await api.publish(await api.create('blueprints/web/first'), { ...WEB, 'limits.yaml': LIMITS });
  const deployment = WEB['deployment.yaml'];
  const v2 = await api.publish(await api.create('blueprints/web/second', { type: 'copy', from: v1.id }), {
    'deployment.yaml': deployment.replace('replicas: 2', 'replicas: 3'),
    'service.yaml': WEB['service.yaml'].replace('80', '8080'),
  });
  await api.publish(await api.create('blueprints/web/third', { type: 'copy', from: v2.id }), {
    'deployment.yaml': deployment.replace('replicas: 2', 'replicas: 4').replace('256Mi', '1Gi'),
  });
});
afterAll(() => server.stop());

const web = (name: string, { revision = 1, ...spec }: Record<string, Value> = {}) =>
  variantYaml(name, {
    upstream: { repo: 'blueprints', package: 'web', revision },
    downstream: { repo: 'sites', package: name },
    ...spec,
  });
const applied = async (name: string, spec?: Record<string, Value>) => {
  await apply(api, web(name, spec));
  return targetOf(api, name);
};
const revisionsOf = async (name: string) =>
  (await api.call('GET /revisions', { query: { repository: 'sites', package: name } })).items
    .filter(({ onBranch }) => !onBranch)
    .map(({ workspace, lifecycle }) => `${workspace} ${lifecycle}`);
const refs = () => git(sites, 'for-each-ref');
const remove = (name: string, confirmDeletions?: string[]) =>
  api.call('POST /objects', { body: { remove: [`PackageVariant/${name}`], confirmDeletions } });

function pushNotes(branch: string, name: string, ...options: string[]) {
  const clone = scratchFolder();
  git(clone, 'clone', '--quiet', `--branch=${branch}`, sites, '.');
  writeFileSync(join(clone, name, 'NOTES.md'), 'Mine\n');
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', ...options);
  git(clone, 'push', '--quiet', '--force-with-lease');
}

describe('a variant', () => {
  it('clones its upstream with its context, functions and injected values, and leaves a draft', async () => {
    await apply(api, configMapYaml('large', { users: '500' }));
    const draft = await applied('north', {
      packageContext: { data: { tier: 'edge' }, removeKeys: ['region'] },
      pipeline: { mutators: [{ name: 'scale', ...REPLICAS(7) }] },
      injectors: [{ name: 'absent' }, { kind: 'ConfigMap', name: 'large' }],
    });
    const files = await api.files(draft);

    expect(draft).toMatchObject({ workspace: 'packagevariant-1', lifecycle: 'Draft', upstream: { ref: 'web/v1' } });
    expect(files['deployment.yaml']).toMatch(/namespace: north\n[\s\S]*replicas: 7/);
    expect(files['package-context.yaml']).toContain('tier: edge');
    expect(files['package-context.yaml']).not.toContain('region');
    expect(files['limits.yaml']).toMatch(/kpt.dev\/injected-resource: large\n[\s\S]*users: "500"/);
    expect(files.Kptfile).toMatch(/name: PackageVariant.north.scale.0\n[\s\S]*set-namespace/);
    expect(files.Kptfile).toMatch(/type: config.injection.ConfigMap.limits\n\s+status: "True"/);
    expect((await settled(api, 'north')).ready.status).toBe('True');
  });

  it('finds its upstream by workspace, and waits for one that is not published yet', async () => {
    const upstream = { repo: 'blueprints', package: 'late', workspaceName: 'soon' };
    await apply(api, web('early', { upstream }));
    expect((await settled(api, 'early')).stalled).toMatchObject({ status: 'True', reason: 'UpstreamNotFound' });
    await api.publish(await api.create('blueprints/late/soon'));
    await expect.poll(() => revisionsOf('early'), { timeout: 20_000 }).toEqual(['packagevariant-1 Draft']);
  });

  it('follows its injection source unasked, and returns to the blueprint once that is gone', async () => {
    await apply(api, configMapYaml('tuned', { users: '20' }));
    const draft = await applied('follower', { injectors: [{ name: 'tuned' }] });
    const limits = async () => (await api.files(draft))['limits.yaml'];
    await apply(api, configMapYaml('tuned', { users: '30' }));
    await expect.poll(limits, { timeout: 20_000 }).toContain('users: "30"');
    await api.call('POST /objects', { body: { remove: ['ConfigMap/tuned'] } });
    await expect.poll(limits, { timeout: 20_000 }).toContain('users: "10" # the default');
    expect(await limits()).not.toContain('injected-resource');
  });

  it('holds a draft whose required injection has no source, as its plan warns', async () => {
    await api.publish(await api.create('blueprints/needy/first'), {
      'limits.yaml': LIMITS.replace('optional', 'required'),
    });
    const spec = { upstream: { repo: 'blueprints', package: 'needy', revision: 1 }, injectors: [{ name: 'needed' }] };
    const warningsWith = async (...sources: string[]) => {
      const yaml = [web('needy', spec), ...sources].join('---\n');
      return (await api.call('POST /objects/preview', { body: { yaml, variant: 'needy' } })).warnings;
    };
    expect(await warningsWith()).toEqual([expect.stringMatching(/ConfigMap\.limits is False: No injector/)]);
    expect(await warningsWith(configMapYaml('needed', {}))).toEqual([]);

    const draft = await applied('needy', spec);
    expect((await settled(api, 'needy')).ready).toMatchObject({ status: 'False', reason: 'InjectionMissing' });
    await expect(api.step('propose', draft)).rejects.toMatchObject(refusal(409, 'blocked', 'config.injection'));
    await apply(api, configMapYaml('needed', { users: '1' }));
    expect((await api.publish(await targetOf(api, 'needy'))).revision).toBe(1);
  });

  it('is not ready while its render fails, whoever broke it', async () => {
    const draft = await applied('broken', {
      pipeline: { mutators: [{ image: 'set-labels:v0.2', configPath: 'l.yaml' }] },
    });
    expect((await settled(api, 'broken')).ready).toMatchObject({ status: 'False', reason: 'RenderFailed' });
    const mended = await api.save(draft, { 'l.yaml': configMapYaml('labels', { a: 'b' }) });
    expect((await settled(api, 'broken')).ready.status).toBe('True');
    await api.save(mended, { 'service.yaml': 'spec: [' });
    expect((await settled(api, 'broken')).ready).toMatchObject({ status: 'False', reason: 'RenderFailed' });
  });
});

describe('editing a variant', () => {
  it('waits while the Kptfile of its draft cannot be read, and says so', async () => {
    const draft = await api.replace(await applied('typo'), 'Kptfile', 'pipeline:', 'pipeline: [');
    expect((await applied('typo', { revision: 2 })).version).toBe(draft.version);
    expect((await settled(api, 'typo')).stalled.message).toMatch(/Fix the Kptfile.*Kptfile:\d+/);
    await api.replace(draft, 'Kptfile', 'pipeline: [', 'pipeline:');
    expect((await targetOf(api, 'typo')).upstream?.ref).toBe('web/v2');
  });

  it.each([
    ['pushed', ['--message=Take notes']],
    ['amended', ['--amend', '--no-edit']],
  ])('keeps what was %s to its draft with plain git', async (name, options) => {
    await applied(name);
    pushNotes(`drafts/${name}/packagevariant-1`, name, ...options);
    const files = await api.files(await applied(name, { revision: 2 }));
    expect(files).toMatchObject({ 'NOTES.md': 'Mine\n', 'service.yaml': expect.stringContaining('8080') });
  });

  it('keeps what was pushed to the branch, even if it was written before the last revision', async () => {
    await api.publish(await applied('backdated'));
    pushNotes('main', 'backdated', '--message=Take notes', '--date=2020-01-01T00:00:00Z');
    const files = await api.files(await applied('backdated', { revision: 2 }));
    expect(files).toMatchObject({ 'NOTES.md': 'Mine\n', 'service.yaml': expect.stringContaining('8080') });
  });

  it('keeps a push that takes the package back to an earlier revision', async () => {
    const first = await api.publish(await applied('reverted'));
    // Git's dates are whole seconds, and the first revision must be the older by its date.
    await sleep(1000);
    await api.publish(await api.create('sites/reverted/notes', { type: 'copy', from: first.id }), {
      'OLD.md': 'Old\n',
    });
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', sites, '.');
    git(clone, 'revert', '--no-edit', '--mainline=1', 'reverted/v2');
    git(clone, 'push', '--quiet');
    const files = await api.files(await applied('reverted', { revision: 2 }));
    expect(files['service.yaml']).toContain('8080');
    expect(files).not.toHaveProperty(['OLD.md']);
  });

  it('makes no further draft when a function rewrites what it injects, differently each time', async () => {
    const source =
      'for r in ctx.resource_list["items"]:\n  if r["metadata"]["name"] == "limits":\n    r["data"]["runs"] = r["data"].get("runs", "") + "x"';
    await apply(api, configMapYaml('restless', { users: '2' }));
    const spec = {
      injectors: [{ name: 'restless' }],
      pipeline: { mutators: [{ image: 'starlark:v0.5', configMap: { source } }] },
    };
    await api.publish(await applied('restless', spec));
    expect((await settled(api, 'restless')).ready.status).toBe('True');
    expect(await revisionsOf('restless')).toEqual(['packagevariant-1 Published']);
  });

  it('keeps hand edits and the functions of the user, and undoes the work of a function that is dropped', async () => {
    let draft = await applied('edited', {
      packageContext: { data: { region: 'south', tier: 'edge' } },
      pipeline: { mutators: [REPLICAS(7)] },
    });
    draft = await api.replace(draft, 'deployment.yaml', '256Mi', '512Mi # measured');
    const own = '    - image: set-annotations:v0.1\n      configMap: {team: shop}\n';
    await api.publish(await api.replace(draft, 'Kptfile', 'setters.yaml\n', `setters.yaml\n${own}`));

    const next = await applied('edited');
    const files = await api.files(next);
    expect(next).toMatchObject({ workspace: 'packagevariant-2', lifecycle: 'Draft' });
    expect(files['deployment.yaml']).toMatch(/team: shop[\s\S]*replicas: 2[\s\S]*512Mi # measured/);
    expect(files['package-context.yaml']).toContain('region: north');
    expect(files['package-context.yaml']).not.toContain('tier');
    expect(files.Kptfile).toContain(own);
    expect(files.Kptfile).not.toContain('search-replace');
  });

  it('takes its draft away again when the edit is undone', async () => {
    await api.publish(await applied('undone'));
    expect((await applied('undone', { pipeline: { mutators: [REPLICAS(9)] } })).lifecycle).toBe('Draft');
    await applied('undone');
    expect(await revisionsOf('undone')).toEqual(['packagevariant-1 Published']);
  });

  it('leaves a proposal as its reviewer sees it', async () => {
    const proposal = await api.step('propose', await applied('reviewed'));
    expect((await applied('reviewed', { revision: 2 })).version).toBe(proposal.version);
    expect((await settled(api, 'reviewed')).ready).toMatchObject({ status: 'False', reason: 'AwaitingReview' });
    await api.step('approve', proposal);
    expect((await targetOf(api, 'reviewed')).upstream?.ref).toBe('web/v2');
    expect(await revisionsOf('reviewed')).toEqual(['packagevariant-2 Draft', 'packagevariant-1 Published']);
  });

  it('gives a correct draft after every publication, with hand edits in between', async () => {
    const folder = join(import.meta.dirname, 'fixtures', 'variant-edited-after-publish');
    const read = (name: string) => readFileSync(`${folder}/${name}.yaml`, 'utf8');
    pushFolder(blueprints, 'registry', readFolder(`${folder}/upstream`), 'registry/v1');
    await apply(api, read('injected'));
    await apply(api, read('variant-first'));
    let published = await api.publish(await targetOf(api, 'registry-north'));

    for (let round = 1; round <= Number(process.env.VERANDA_ROUNDS ?? 4); round++) {
      const [name, from, to] =
        round % 2 ? ['variant-second', 'north-a', 'north-b'] : ['variant-first', 'north-b', 'north-a'];
      const before = await api.files(published);
      await apply(api, read(name));
      const draft = await targetOf(api, 'registry-north');
      expect(before['release.yaml']).toContain(from);
      expect(await api.files(draft)).toEqual({
        ...before,
        Kptfile: before.Kptfile?.replace(from, to),
        'release.yaml': before['release.yaml']?.replace(from, to),
      });
      published = await api.publish(await api.replace(draft, 'release.yaml', 'interval: ', `interval: ${round}`));
    }
  });
});

describe('an upgrade', () => {
  it('merges, and is not ready while a conflict is open', async () => {
    await api.publish(await api.replace(await applied('scaled'), 'deployment.yaml', 'replicas: 2', 'replicas: 5'));
    const draft = await applied('scaled', { revision: 2 });
    expect((await settled(api, 'scaled')).ready).toMatchObject({ status: 'False', reason: 'OpenConflicts' });
    const { items } = await api.conflicts(draft);
    expect(items).toMatchObject([{ base: 2, upstream: 3, local: 5 }]);

    const files = await api.files(await api.resolve(draft, { id: items[0]?.id ?? '', take: 'local' }));
    expect(files['deployment.yaml']).toContain('replicas: 5');
    expect(files['service.yaml']).toContain('8080');
    expect((await settled(api, 'scaled')).ready.status).toBe('True');
  });

  it("has no conflict where the variant's own function sets the field", async () => {
    const pipeline = { mutators: [REPLICAS(7)] };
    await api.publish(await applied('pinned', { pipeline }));
    const draft = await applied('pinned', { revision: 2, pipeline: { mutators: [REPLICAS(8)] } });
    expect(draft.hasConflicts).toBe(false);
    expect((await api.files(draft))['deployment.yaml']).toContain('replicas: 8');
  });

  it('brings an outdated draft up to date, with the edits in it', async () => {
    await api.publish(await applied('moving'));
    await api.save(await applied('moving', { revision: 2 }), { 'NOTES.md': 'Mine\n' });
    const files = await api.files(await applied('moving', { revision: 3 }));
    expect(files['NOTES.md']).toBe('Mine\n');
    expect(files['deployment.yaml']).toMatch(/replicas: 4[\s\S]*1Gi/);
    expect(await revisionsOf('moving')).toEqual(['packagevariant-2 Draft', 'packagevariant-1 Published']);
  });

  it.each([
    ['untouched', {}],
    ['touched', { 'NOTES.md': 'Mine\n' }],
  ])('takes in what was published after its draft began (%s)', async (name, notes) => {
    const first = await api.publish(await applied(name));
    await api.save(await applied(name, { revision: 2 }), notes);
    await api.publish(await api.create(`sites/${name}/hotfix`, { type: 'copy', from: first.id }), {
      'FIX.md': 'Fix\n',
    });

    const files = await api.files(await api.publish(await targetOf(api, name)));
    expect(files).toMatchObject({ ...notes, 'FIX.md': 'Fix\n', 'service.yaml': expect.stringContaining('8080') });
  });
});

it('can be the upstream of another variant, which keeps its functions', async () => {
  await api.publish(
    await applied('region', { pipeline: { mutators: [REPLICAS(6)] }, packageContext: { data: { a: 'b' } } }),
  );
  const upstream = { repo: 'sites', package: 'region', revision: 1 };
  await api.publish(await applied('town', { upstream, packageContext: { data: { c: 'd' } } }));
  await api.publish(
    await applied('region', {
      revision: 2,
      pipeline: { mutators: [REPLICAS(7)] },
      packageContext: { data: { a: 'z' } },
    }),
  );

  const draft = await applied('town', { upstream: { ...upstream, revision: 2 }, packageContext: { data: { c: 'd' } } });
  const files = await api.files(draft);
  expect(draft.hasConflicts).toBe(false);
  expect(files['deployment.yaml']).toMatch(/namespace: town\n[\s\S]*replicas: 7/);
  expect(files['package-context.yaml']).toMatch(/a: z\n[\s\S]*c: d/);
  expect(files.Kptfile).toContain('PackageVariant.region..0');
});

describe('policies', () => {
  it('takes an existing package only with adoptExisting', async () => {
    const clone = await api.create('sites/legacy/first', { type: 'clone', from: 'blueprints.web.first' });
    await api.publish(await api.replace(clone, 'deployment.yaml', '256Mi', '2Gi'));
    await apply(api, web('legacy', { revision: 2 }));
    expect((await settled(api, 'legacy')).stalled).toMatchObject({ status: 'True', reason: 'NotOwned' });
    expect(await revisionsOf('legacy')).toEqual(['first Published']);

    const files = await api.files(await applied('legacy', { revision: 2, adoptionPolicy: 'adoptExisting' }));
    expect(files['deployment.yaml']).toMatch(/replicas: 3[\s\S]*2Gi/);
  });

  it('deletes only on confirmation, and then only proposes it for what is published', async () => {
    await api.publish(await applied('doomed'));
    await applied('doomed', { revision: 2 });
    await expect(remove('doomed')).rejects.toMatchObject(refusal(409, 'unconfirmed-deletions', 'sites/doomed'));
    expect(await revisionsOf('doomed')).toHaveLength(2);
    await remove('doomed', ['sites/doomed']);
    expect(await revisionsOf('doomed')).toEqual(['packagevariant-1 Published']);
    expect((await api.call('GET /removals')).items).toMatchObject([{ package: 'doomed', variant: null }]);
    expect((await api.call('GET /deletions')).items).toEqual([]);
  });

  it('leaves an orphan alone', async () => {
    await applied('orphan', { deletionPolicy: 'orphan' });
    expect((await remove('orphan')).targets).toMatchObject([{ action: 'orphan' }]);
    expect(await revisionsOf('orphan')).toEqual(['packagevariant-1 Draft']);
  });
});

it('writes nothing when nothing has changed, not even after a restart', async () => {
  await applied('steady', { pipeline: { mutators: [REPLICAS(7)] }, packageContext: { data: { a: 'b' } } });
  const before = await api.call('POST /variants/reconcile', { body: {} });
  // The activity has a branch of its own, which records requests whatever their effect.
  const settings = () => git(`${server.dataDir}/control.git`, 'rev-parse', 'main');
  const [written, control] = [refs(), settings()];
  await server.restart();
  await apply(
    api,
    (await api.call('GET /objects/:kind/:name', { params: { kind: 'PackageVariant', name: 'steady' } })).yaml,
  );

  expect(await api.call('POST /variants/reconcile', { body: {} })).toEqual(before);
  expect(refs()).toBe(written);
  expect(settings()).toBe(control);
});
