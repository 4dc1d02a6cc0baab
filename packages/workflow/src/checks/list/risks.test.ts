import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, hasProgram, pushFolder, startGitHubDouble } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { optionsFor } from '../../pull-requests/hosted.test.support';
import { risksOfMany } from '../../revisions/review/acknowledgement';
import { approve, propose, proposeDeletion } from '../../revisions/review/lifecycle';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
import { approveDeletion } from '../../variants/approve-deletion';
import { checksOf } from '../run-checks';

const deployment = (name = 'web'): string => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: web:1.4.0
`;

const flux = (path: string): string => `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: { name: flux-system, namespace: flux-system }
spec: { url: "https://git.example.com/fleet", ref: { branch: main } }
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: { name: apps, namespace: flux-system }
spec: { path: ./${path}, prune: true, sourceRef: { kind: GitRepository, name: flux-system } }
`;

const risksIn = async ({ deps }: Harness, revision: Revision) =>
  (await checksOf(deps, revision)).flatMap(({ risks = [] }) => risks);
const approvalOf = async (revision: Revision) =>
  (await revision.history()).find(({ action }) => action === 'approved')?.message;

/** A proposal that makes some replacements in a published package. */
async function proposalIn(veranda: Harness, site: string, ...edits: [string, string][]): Promise<Revision> {
  let draft = await veranda.create(`r/${site}/second`, { type: 'copy', from: `r.${site}.first` });
  for (const edit of edits) draft = await veranda.replace(draft, 'web.yaml', ...edit);
  return propose(veranda.deps, intentOf(draft));
}

async function publishSites(veranda: Harness, ...sites: string[]): Promise<void> {
  for (const site of sites)
    await veranda.publish(await veranda.create(`r/${site}/first`), { 'web.yaml': deployment(`web-${site}`) });
}

/** A repository of which Flux deploys one folder. */
async function deployedByFlux(path: string, deployment: boolean): Promise<Harness> {
  const [veranda, url] = [await startHarness(), bareRepository()];
  pushFolder(url, 'clusters/prod/flux-system', filesFromTexts({ 'apps.yaml': flux(path) }));
  await veranda.register('r', { url, deployment });
  return veranda;
}

const CLAIM = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
`;

const STOP: [string, string] = ['replicas: 2', 'replicas: 0'];
const JUMP: [string, string] = ['web:1.4.0', 'web:2.0.0'];

describe('risks', () => {
  it('hold back an approval until each is acknowledged, which the history records', async () => {
    const veranda = await startHarness();
    await veranda.register('r', { deployment: true });
    await publishSites(veranda, 'north');
    const proposal = await proposalIn(veranda, 'north', STOP, JUMP);
    const risks = await risksIn(veranda, proposal);
    expect(risks).toMatchObject([
      { code: 'scaled-to-zero', file: 'web.yaml', line: 6, targets: ['north'] },
      { code: 'major-version', file: 'web.yaml', line: 17 },
    ]);
    const [stop = '', jump = ''] = risks.map(({ id }) => id);
    const approving = (acknowledge?: string[]) =>
      approve(veranda.deps, { ...intentOf(proposal, APPROVER), message: 'Planned', acknowledge });
    await expect(approving()).rejects.toMatchObject({
      kind: 'conflict',
      code: 'unacknowledged-risks',
      details: { risks },
    });
    await expect(approving([stop, 'other'])).rejects.toThrow(
      new RegExp(`has 1 risk .*a new major version. \\(${jump}\\)`),
    );
    expect(await approvalOf(await approving([stop, jump]))).toBe(
      `Planned\n\nAcknowledged risks:\n- ${stop} in Deployment/web-north\n- ${jump} in Deployment/web-north`,
    );
  });

  it('include what another package of a deployment repository needs', async () => {
    const veranda = await startHarness();
    await veranda.register('r', { deployment: true });
    const settings = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n';
    await veranda.publish(await veranda.create('r/config/first'), { 'web.yaml': settings });
    const user = `${deployment()}          envFrom: [{ configMapRef: { name: settings } }]\n`;
    await veranda.publish(await veranda.create('r/web/first'), { 'web.yaml': user });
    expect(await risksIn(veranda, await proposalIn(veranda, 'config', ['settings', 'renamed']))).toMatchObject([
      { code: 'broken-reference', file: '/web/web.yaml', line: 18, targets: ['web'] },
    ]);
  });

  it('are only shown in a blueprint repository', async () => {
    const veranda = await startHarness();
    await veranda.register('r', { deployment: false });
    await publishSites(veranda, 'web');
    const proposal = await proposalIn(veranda, 'web', STOP);
    expect(await risksIn(veranda, proposal)).toMatchObject([{ needsAcknowledgement: false }]);
    expect((await approve(veranda.deps, intentOf(proposal, APPROVER))).isPublished).toBe(true);
  });

  it('must be acknowledged in any package that Flux deploys', async () => {
    const veranda = await deployedByFlux('north', false);
    await publishSites(veranda, 'north', 'blueprint');
    expect(await risksIn(veranda, await proposalIn(veranda, 'north', STOP))).toMatchObject([
      { needsAcknowledgement: true, effect: 'Flux will apply it.' },
    ]);
    expect(await risksIn(veranda, await proposalIn(veranda, 'blueprint', STOP))).toMatchObject([
      { needsAcknowledgement: false },
    ]);
  });

  it('are acknowledged once for all sites, and that lasts while their pull request waits', async () => {
    const host = await startGitHubDouble();
    onTestFinished(() => host.stop());
    const remote = await host.createRepository();
    const veranda = await startHarness(optionsFor(host));
    await veranda.register('r', { url: remote.url, credential: 'host', deployment: true });
    await publishSites(veranda, 'north', 'south', 'west');
    await remote.protect('main', { reviews: 1 });
    const proposals = [
      await proposalIn(veranda, 'north', STOP),
      await proposalIn(veranda, 'south', STOP, JUMP),
      await proposalIn(veranda, 'west', STOP, ['1.4.0', '1.3.0']),
    ];
    const revisions = proposals.map(({ id, stored }) => ({ id, version: stored.version }));
    expect((await remote.pullRequests()).map(({ body }) => body)).toContainEqual(
      expect.stringMatching(/### 1 risk\s+```text\nDeployment\/web-north is scaled to zero/),
    );

    const { items, unchecked } = await risksOfMany(veranda.deps, [...revisions, { id: 'r.gone.first', version: 'a' }]);
    expect(items.map(({ code, revisions }) => [code, revisions])).toEqual([
      ['scaled-to-zero', 3],
      ['major-version', 1],
      ['downgrade', 1],
    ]);
    expect(unchecked).toEqual(['r.gone.first']);
    const [stop = '', jump = ''] = items.map(({ id }) => id);
    const job = await veranda.runJob({ action: 'approve', revisions, acknowledge: [stop, jump] });
    expect(job.items.map(({ state }) => state)).toEqual(['done', 'done', 'failed']);
    expect(job.items[2]?.message).toContain('goes back from 1.4.0 to 1.3.0');

    for (const number of [1, 2]) await remote.approve(number);
    await veranda.refresh();
    const [north, south] = await Promise.all(
      revisions.slice(0, 2).map(async ({ id }) => approvalOf(await veranda.revision(id))),
    );
    expect(north).toBe(`Acknowledged risks:\n- ${stop} in Deployment/web-north`);
    expect(south).toContain(jump);
    expect(git(remote.folder, 'log', '--first-parent', '--format=%B', 'main')).toContain(jump);
  });

  it.skipIf(!hasProgram('kustomize'))(
    'point at the line of an overlay that causes them, and say what Flux will do',
    async () => {
      const veranda = await startHarness();
      const url = bareRepository();
      const overlay = (site: string) => `namePrefix: ${site}-\nnamespace: ${site}\nresources:\n  - ../../base\n`;
      const base = 'resources:\n  - web.yaml\n';
      pushFolder(
        url,
        '',
        filesFromTexts({
          'base/web.yaml': deployment(),
          'base/data.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: data\n',
          'base/kustomization.yaml': `${base}  - data.yaml\n`,
          'overlays/dev/kustomization.yaml': overlay('dev'),
          'overlays/prod/kustomization.yaml': overlay('prod'),
          'clusters/prod/flux-system/apps.yaml': flux('overlays/prod'),
        }),
      );
      await veranda.register('r', { url });
      const draft = await veranda.save(await veranda.create('r/./label', { type: 'copy', from: 'r.main' }), {
        'base/kustomization.yaml': `${base}commonLabels:\n  team: shop\nimages:\n  - name: web\n    newTag: 2.0.0\n`,
      });
      expect(await risksIn(veranda, draft)).toMatchObject([
        {
          code: 'removal',
          file: 'base/data.yaml',
          line: 2,
          effect: expect.stringContaining('In overlays/prod: Flux will prune it.'),
        },
        {
          code: 'immutable-field',
          file: 'base/kustomization.yaml',
          line: 4,
          targets: ['overlays/dev', 'overlays/prod'],
        },
        { code: 'major-version', file: 'base/kustomization.yaml', line: 7, needsAcknowledgement: true },
      ]);
      await veranda.publish(draft);
      expect(git(url, 'log', '-1', '--format=%B', 'main')).toContain('Acknowledged risks:');
    },
  );
});

describe('the risks of a deletion', () => {
  const named = ({ id, stored }: Revision) => ({ id, version: stored.version });
  const risksOfDeleting = async ({ deps }: Harness, ...revisions: Revision[]) =>
    (await risksOfMany(deps, revisions.map(named), { deletion: true })).items;

  it('hold back the removal of packages, and are acknowledged once for all', async () => {
    const veranda = await startHarness();
    const remote = await veranda.register('r', { deployment: true });
    const doomed: Revision[] = [];
    for (const site of ['north', 'south']) {
      await veranda.publish(await veranda.create(`r/${site}/first`), { 'data.yaml': CLAIM });
      doomed.push(await proposeDeletion(veranda.deps, intentOf(await veranda.revision(`r.${site}.main`))));
    }
    const risks = await risksOfDeleting(veranda, ...doomed);
    expect(risks).toMatchObject([{ code: 'removal', resource: 'PersistentVolumeClaim/data', revisions: 2 }]);
    const remove = async (acknowledge: string[]) =>
      (await veranda.runJob({ action: 'approve-removal', revisions: doomed.map(named), acknowledge })).items;
    expect(await remove([])).toMatchObject(
      doomed.map(() => ({ message: expect.stringContaining('not acknowledged') })),
    );
    expect(git(remote, 'ls-tree', '--name-only', 'main')).toContain('north');

    expect(await remove(risks.map(({ id }) => id))).toMatchObject([{ state: 'done' }, { state: 'done' }]);
    expect(git(remote, 'ls-tree', '--name-only', 'main')).not.toMatch(/north|south/);
    expect(git(remote, 'log', '--format=%B', 'main', '--', 'north')).toContain(`- ${risks[0]?.id} in`);
  });

  it('are those of going back, if the branch holds the tag', async () => {
    const veranda = await startHarness();
    await veranda.register('r', { deployment: true });
    await publishSites(veranda, 'north');
    const proposal = await proposalIn(veranda, 'north', JUMP);
    const second = await approve(veranda.deps, { ...intentOf(proposal, APPROVER), acknowledge: 'all' });
    expect(await risksOfDeleting(veranda, await veranda.revision('r.north.first'))).toEqual([]);
    const doomed = await proposeDeletion(veranda.deps, intentOf(second));
    await expect(approveDeletion(veranda.deps, intentOf(doomed, APPROVER))).rejects.toMatchObject({
      details: { risks: [{ code: 'downgrade' }] },
    });
  });

  it.skipIf(!hasProgram('kustomize'))('say what Flux will do where it deploys the folder above', async () => {
    const veranda = await deployedByFlux('sites', true);
    await veranda.publish(await veranda.create('r/sites/south/first'), { 'web.yaml': deployment() });
    const north = await veranda.publish(await veranda.create('r/sites/north/first'), { 'data.yaml': CLAIM });
    expect(await risksOfDeleting(veranda, north)).toMatchObject([
      { code: 'removal', effect: 'Flux will prune it.', needsAcknowledgement: true },
    ]);
  });
});

describe.skipIf(!hasProgram('kustomize'))('the risks of a change to what deploys a folder', () => {
  const APPS = 'clusters/prod/flux-system/apps.yaml';
  const PATCH = `patches: [{ target: { kind: Deployment }, patch: '[{"op": "add", "path": "/spec/replicas", "value": 0}]' }]`;
  const patched = flux('stateful').replace('prune: true', `prune: true, ${PATCH}`);
  const [source, kustomization = ''] = flux('data').split('---\n');
  const second = `---\n${kustomization.replace('name: apps', 'name: data')}`;
  const set = (...folders: string[]) => `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: apps }
spec:
  generators: [{ list: { elements: [${folders.map((it) => `{ folder: ${it} }`)}] } }]
  template:
    metadata: { name: '{{folder}}' }
    spec:
      source: { repoURL: 'https://git.example.com/fleet', path: '{{folder}}', targetRevision: main }
      destination: { name: prod }
`;

  it.each([
    ['points at a folder without the claim', flux('stateful'), flux('stateless'), ['removal: Flux will prune it.']],
    ['gains its first patch', flux('stateful'), patched, ['scaled-to-zero: Flux will apply it.']],
    ['loses its last patch', patched, flux('stateful'), []],
    ['hands the claim to another', flux('stateful'), flux('stateless') + second, []],
    ['no longer parses', flux('stateful'), `${source}---\n${kustomization}  broken: [`, []],
    ['leaves its ApplicationSet', set('data', 'stateless'), set('stateless'), [/^removal: .*Argo CD will delete it/]],
  ])('when the object %s', async (_what, before, after, expected) => {
    const [veranda, url] = [await startHarness(), bareRepository()];
    const files = {
      [APPS]: before,
      'data/data.yaml': CLAIM,
      'stateful/data.yaml': CLAIM,
      'stateful/web.yaml': deployment(),
      'stateless/web.yaml': deployment(),
    };
    pushFolder(url, '', filesFromTexts(files));
    await veranda.register('r', { url });
    const draft = await veranda.create('r/./point', { type: 'copy', from: 'r.main' });
    const risks = await risksIn(veranda, await veranda.save(draft, { [APPS]: after }));
    expect(risks.map(({ code, effect }) => `${code}: ${effect}`)).toEqual(
      expected.map((it) => expect.stringMatching(it)),
    );
  });
});
