import { git, type HostUnderTest, hasProgram, startGiteaHost } from '@veranda/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { draftIn } from '../support/gitops';
import { configFor, registerProtected } from '../support/hosted';
import { Server } from '../support/server';

const map = (image: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\ndata:\n  image: ${image}\n`;
const FILES = {
  'web/Kptfile': 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n',
  'web/map.yaml': map('old'),
  'app/map.yaml': map('old'),
};

describe.skipIf(!hasProgram('gitea'))('publishing to a real Gitea', () => {
  let host: HostUnderTest;
  beforeAll(async () => {
    host = await startGiteaHost();
  }, 120_000);
  afterAll(() => host.stop());

  async function start(config: object = {}) {
    const server = await Server.start({ config: { ...configFor(host), polling: { activeSeconds: 600 }, ...config } });
    onTestFinished(() => server.stop());
    const refresh = () => server.api.call('POST /repositories/:name/refresh', { params: { name: 'r' } });
    return { server, api: server.api, refresh };
  }
  const inRemote = (folder: string, ...args: string[]) => git(folder, '-c', 'safe.directory=*', '--git-dir=.', ...args);

  it('meets required reviews, statuses and signatures, and tags what was merged', async () => {
    const signing = { format: 'ssh', keyFile: host.signingKey(), name: 'Veranda', email: 'veranda@example.com' };
    const { api, refresh } = await start({ signing });
    const remote = await registerProtected(api, host, 'r', FILES, {
      reviews: 1,
      statuses: ['veranda/checks'],
      signatures: true,
    });
    expect(await refresh()).toMatchObject({ publish: 'pull-request', host: 'Gitea', obstacles: [] });

    const draft = await api.create('r/web/change', { type: 'copy', from: 'r.web.main' });
    const proposal = await api.step('propose', await api.save(draft, { 'map.yaml': map('new') }));
    const waiting = await api.step('approve', proposal);
    expect(waiting).toMatchObject({
      lifecycle: 'Proposed',
      pullRequest: { number: 1, state: 'open', waitsFor: [expect.stringContaining('review')] },
    });

    await remote.approve(1);
    await refresh();
    expect(await api.revision(draft.id)).toMatchObject({ revision: 1, pullRequest: { number: 1, state: 'merged' } });
    expect(inRemote(remote.folder, 'rev-parse', 'web/v1')).toBe(remote.tip('main'));
  });

  it('reopens after a reject, and finds a squash and a rebase that were made while it was down', async () => {
    const { server, api, refresh } = await start();
    const remote = await registerProtected(api, host, 'r', FILES);
    const plain = await api.step(
      'propose',
      await api.save(await draftIn(api, 'r', 'plain'), { 'app/map.yaml': map('new') }),
    );
    const first = await api.step(
      'propose',
      await api.save(await api.create('r/web/kpt', { type: 'copy', from: 'r.web.main' }), { 'map.yaml': map('wrong') }),
    );
    const kpt = await api.step(
      'propose',
      await api.save(await api.step('reject', first, 'No'), { 'map.yaml': map('new') }),
    );
    expect(kpt.pullRequest).toEqual(first.pullRequest);

    await server.stop();
    await remote.mergeAsPerson(1, 'squash', { deleteHead: true });
    await remote.mergeAsPerson(2, 'rebase', { deleteHead: true });
    await server.restart();
    await refresh();
    for (const { id, pullRequest } of [plain, kpt]) {
      expect(await api.revision(id)).toMatchObject({
        lifecycle: 'Published',
        pullRequest: { number: pullRequest?.number, state: 'merged' },
      });
      const { targets } = await api.call('GET /revisions/:id/impact', { params: { id } });
      expect(targets).toMatchObject([{ status: 'changed' }]);
    }
    expect(inRemote(remote.folder, 'show', 'web/v1:web/map.yaml')).toContain('image: new');
    expect(inRemote(remote.folder, 'branch', '--format=%(refname:short)')).toBe('main');
  });
});
