import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, hasProgram, pushFolder, startGitHubDouble } from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { optionsFor } from '../../pull-requests/hosted.test.support';
import { risksOfMany } from '../../revisions/review/acknowledgement';
import { approve, propose } from '../../revisions/review/lifecycle';
import { APPROVER, type Harness, intentOf, startHarness } from '../../testing/harness';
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

  it('are only shown in a blueprint repository', async () => {
    const veranda = await startHarness();
    await veranda.register('r', { deployment: false });
    await publishSites(veranda, 'web');
    const proposal = await proposalIn(veranda, 'web', STOP);
    expect(await risksIn(veranda, proposal)).toMatchObject([{ needsAcknowledgement: false }]);
    expect((await approve(veranda.deps, intentOf(proposal, APPROVER))).isPublished).toBe(true);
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
