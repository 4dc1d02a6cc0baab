import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, type HostDouble, pushFolder, startGitHubDouble } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { setPublishing } from '../catalog/registration';
import type { Revision } from '../catalog/revision';
import { approve, propose, proposeDeletion } from '../revisions/review/lifecycle';
import { APPROVER, type Harness, intentOf, startHarness } from '../testing/harness';
import { approveDeletion } from '../variants/approve-deletion';
import { KPTFILE_TEXT, optionsFor, settings } from './hosted.test.support';

const CLAIM = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
`;
const FILES = {
  'app/map.yaml': settings('app'),
  'app/claim.yaml': CLAIM,
  'web/Kptfile': KPTFILE_TEXT,
  'web/claim.yaml': CLAIM,
};
const PENDING = {
  state: 'pending',
  description: expect.stringMatching(/^1 risk to acknowledge.*PersistentVolumeClaim/),
};

let host: HostDouble;
beforeAll(async () => {
  host = await startGitHubDouble();
});
afterAll(() => host.stop());

async function open() {
  const remote = await host.createRepository();
  await remote.commit('main', FILES);
  await remote.protect('main', { statuses: ['veranda/checks'] });
  const veranda = await startHarness(optionsFor(host));
  await veranda.register('r', { url: remote.url, credential: 'host', deployment: true });
  const statuses = async () => remote.statuses(remote.tip((await remote.pullRequests())[0]?.head ?? '') ?? '');
  return { remote, veranda, deps: veranda.deps, statuses };
}

async function proposed(veranda: Harness, files: Record<string, string | null> = { 'app/claim.yaml': null }) {
  const draft = await veranda.create('r/./change', { type: 'copy', from: 'r.main' });
  return propose(veranda.deps, intentOf(await veranda.save(draft, files)));
}

const accepting = (revision: Revision) => ({ ...intentOf(revision, APPROVER), acknowledge: 'all' as const });

async function approvalOf(veranda: Harness, { id }: Revision) {
  await veranda.refresh();
  return (await (await veranda.revision(id)).history()).find(({ action }) => action === 'approved');
}

describe('a pull request that removes a volume claim', () => {
  it('says so first, and holds its status until an approval acknowledges that', async () => {
    const { remote, veranda, deps, statuses } = await open();
    const proposal = await proposed(veranda);
    expect((await remote.pullRequests())[0]?.body).toMatch(/### 1 risk.*PersistentVolumeClaim.*1 target changed/s);
    expect(await statuses()).toMatchObject([PENDING]);
    expect((await approve(deps, accepting(proposal))).isPublished).toBe(true);
    expect((await approvalOf(veranda, proposal))?.message).toMatch(/^Acknowledged risks:\n- .*Claim\/data$/);
  });

  it('is recorded as not acknowledged if someone merges it on the host regardless', async () => {
    const { remote, veranda } = await open();
    const proposal = await proposed(veranda);
    await remote.mergeAsPerson(1);
    expect((await approvalOf(veranda, proposal))?.message).toMatch(
      /^Merged in pull request 1\n\nRisks that nobody acknowledged in Veranda:\n- .*Claim\/data$/,
    );
  });

  it('does the same as the deletion of a package', async () => {
    const { remote, veranda, deps, statuses } = await open();
    const deletion = await proposeDeletion(deps, intentOf(await veranda.revision('r.web.main')));
    expect(await statuses()).toMatchObject([PENDING]);
    await approveDeletion(deps, accepting(deletion));
    expect(await remote.pullRequests()).toMatchObject([{ state: 'merged' }]);
  });

  it("does the same as someone else's", async () => {
    const { remote, veranda, deps, statuses } = await open();
    await setPublishing(deps, 'r', { postsOnPullRequests: true }, APPROVER);
    await remote.commit('tidy', { 'app/claim.yaml': null });
    await remote.openPullRequest('tidy', 'main', 'Tidy up');
    await veranda.refresh();
    expect(await statuses()).toMatchObject([PENDING]);
    await approve(deps, accepting(await veranda.revision('r.PR-1')));
    expect(await remote.pullRequests()).toMatchObject([{ state: 'merged' }]);
  });

  it('says so in its commit on a host without an API', async () => {
    const [veranda, url] = [await startHarness(), bareRepository()];
    pushFolder(url, '', filesFromTexts(FILES));
    await veranda.register('r', { url, publish: 'pull-request' });
    const proposal = await proposed(veranda);
    const { branch = '' } = (await veranda.deps.publisher.stateOf(proposal)) ?? {};
    expect(git(url, 'log', '-1', '--format=%b', branch)).toMatch(/^> Risks:\n> - .*Claim\/data/);
    git(url, 'update-ref', 'refs/heads/main', branch);
    expect((await approvalOf(veranda, proposal))?.message).toContain('Risks that nobody acknowledged');
  });
});

it('a pull request without a risk needs no approval in Veranda to pass', async () => {
  const { veranda, statuses } = await open();
  await proposed(veranda, { 'app/map.yaml': settings('app').replace('old', 'new') });
  expect(await statuses()).toMatchObject([{ state: 'success' }]);
});
