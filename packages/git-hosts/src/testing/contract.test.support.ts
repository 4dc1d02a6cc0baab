import { git, type HostedRepository, type HostUnderTest, type MergeMethod, type Protection } from '@veranda/testing';
import { expect, it, vi } from 'vitest';
import type { GitHost, PullRequest, Waiting } from '../git-host';
import { hostFinder } from '../hosts';
import { hostOf, TEXT } from './hosts.test.support';

const HEAD = 'veranda/web';
/** Gitea works in the background, and may be slower than a merge waits for. */
const PATIENCE = { timeout: 60_000, interval: 250 };

/** What every host must do. A push to Gitea is slow, so each case follows one pull request a long way. */
export function hostContract(server: () => HostUnderTest): void {
  async function proposal(
    protection?: Protection,
  ): Promise<{ repository: HostedRepository; host: GitHost; commit: string; number: number }> {
    const repository = await server().createRepository();
    await repository.commit('main', { 'web.yaml': 'replicas: 1\n' });
    if (protection) await repository.protect('main', protection);
    const commit = await repository.commit(HEAD, { 'web.yaml': 'replicas: 2\n' });
    const host = await hostOf(server(), repository);
    return { repository, host, commit, number: (await host.open(HEAD, 'main', TEXT)).number };
  }

  const merged = (host: GitHost, number: number, commit: string): Promise<PullRequest> =>
    vi.waitFor(async () => {
      const outcome = await host.merge(number, commit, TEXT);
      expect(outcome).toMatchObject({ state: 'merged' });
      return outcome as PullRequest;
    }, PATIENCE);
  const read = ({ folder }: HostedRepository, ...args: string[]): string => git(folder, `--git-dir=${folder}`, ...args);

  it('finds an empty repository, and no host for a wrong token or a missing repository', async () => {
    const repository = await server().createRepository();
    const host = await hostOf(server(), repository);
    expect(host.kind).toBe(server().kind);
    expect(await host.rulesOf('main')).toEqual({ needsPullRequest: false, needsSignatures: false, lacks: [] });
    expect(await host.listOpen('main')).toEqual([]);
    expect(await host.find(HEAD, 'main')).toBeUndefined();
    await expect(host.get(7)).rejects.toMatchObject({ code: 'host-refused' });
    const wrong = { ...server(), tokens: { ...server().tokens, veranda: 'wrong' } };
    await expect(hostOf(wrong, repository, 'veranda', hostFinder({ clock: Date }))).rejects.toThrow('No host');
    await expect(hostOf(server(), { ...repository, url: `${server().server}/dev/none` })).rejects.toThrow('No host');
  });

  it('tells what a branch demands, and what an account lacks', async () => {
    const repository = await server().createRepository();
    for (const branch of ['main', 'release/1', 'open']) await repository.commit(branch, { a: branch });
    const host = await hostOf(server(), repository);
    const admin = await hostOf(server(), repository, 'dev');
    expect(await host.rulesOf('main')).toEqual({ needsPullRequest: false, needsSignatures: false, lacks: [] });

    await repository.protect('open', { allowPushes: true });
    await repository.protect('release/1', { reviews: 1 });
    expect(await host.rulesOf('open')).toMatchObject({ needsPullRequest: false, lacks: [] });
    expect(await host.rulesOf('release/1')).toEqual({ needsPullRequest: true, needsSignatures: false, lacks: [] });
    expect(await admin.rulesOf('release/1')).toMatchObject({ needsPullRequest: true });
    await expect(repository.commit('release/1', { a: 'pushed' })).rejects.toThrow(/protected/i);
    const { lacks } = await (await hostOf(server(), repository, 'reader')).rulesOf('main');
    expect(lacks[0]).toMatch(/may not push branches/);
  });

  it('merges only when reviews and statuses are there, even for an administrator', async () => {
    const { repository, host, commit, number } = await proposal({ reviews: 1, statuses: ['ci/test'] });
    const before = repository.tip('main');
    const admin = await hostOf(server(), repository, 'dev');
    const both = { waitsFor: ['1 approving review', 'the status ci/test'], isBehind: false };
    expect(await host.merge(number, commit, TEXT)).toEqual(both);
    expect(await admin.merge(number, commit, TEXT)).toEqual(both);

    await repository.requestChanges(number);
    await repository.setStatus(commit, 'ci/test', 'failure');
    const { waitsFor } = (await host.merge(number, commit, TEXT)) as Waiting;
    expect(waitsFor).toContain('the status ci/test, which failed');
    // GitLab names only the first thing that a review lacks.
    if (host.kind !== 'gitlab') {
      expect(waitsFor).toContain('the changes that a reviewer requested');
    }
    await repository.approve(number);
    expect(await admin.merge(number, commit, TEXT)).toMatchObject({ waitsFor: ['the status ci/test, which failed'] });
    expect(repository.tip('main')).toBe(before);

    await host.setStatus(commit, { context: 'ci/test', state: 'success', description: 'Passed' });
    const pull = await merged(host, number, commit);
    expect(pull).toMatchObject({ commit, merge: { commit: repository.tip('main'), by: 'veranda' } });
    expect(Date.now() - Date.parse(pull.merge?.at ?? '')).toBeLessThan(120_000);
    expect(read(repository, 'log', '-1', '--format=%P%n%B', 'main')).toBe(
      `${before} ${commit}\n${TEXT.title}\n\n${TEXT.body}`,
    );
    expect(repository.tip(HEAD)).toBe(commit);
    expect(await host.merge(number, commit, TEXT)).toEqual(pull);
    expect(await host.setState(number, 'closed')).toEqual(pull);

    // The branch is used again for the next change.
    await repository.commit(HEAD, { 'web.yaml': 'replicas: 3\n' });
    expect(await host.get(number)).toEqual(pull);
    const next = await host.open(HEAD, 'main', TEXT);
    expect(await host.find(HEAD, 'main')).toMatchObject({ number: next.number, state: 'open' });
    expect(next.number).not.toBe(number);
  });

  it('merges no commit but the reviewed one, by the method that the repository allows', async () => {
    const { repository, host, commit, number } = await proposal();
    await repository.allowOnly('squash');
    const later = await repository.commit(HEAD, { 'db.yaml': 'size: 1\n' });
    const hasty = await hostOf(server(), repository, 'veranda', hostFinder({ clock: Date, sleep: async () => {} }));
    expect(await hasty.merge(number, commit, TEXT)).toMatchObject({
      waitsFor: ['its branch to be at the reviewed commit'],
    });
    expect((await merged(host, number, later)).merge?.commit).toBe(repository.tip('main'));
    expect(read(repository, 'rev-list', 'main')).not.toContain(later);
    expect(read(repository, 'show', 'main:db.yaml')).toBe('size: 1');
  });

  it('opens once, describes, comments, closes and reopens', async () => {
    const { repository, host, commit, number } = await proposal();
    const pull = await host.open(HEAD, 'main', TEXT);
    expect(pull).toEqual({
      ...{ number, title: TEXT.title, author: 'veranda', state: 'open', base: 'main', head: HEAD, commit },
      url: expect.stringMatching(new RegExp(`^${server().server}/dev/.*/${number}$`)),
      isFork: false,
      body: TEXT.body,
    });
    expect(await host.listOpen('main')).toEqual([pull]);
    expect(await host.listOpen('other')).toEqual([]);

    for (const title of ['WIP: web', ' [draft] web', 'Draft: web', '[WIP] web', 'x'.repeat(300)]) {
      await host.describe(number, { title, body: '/close\n/draft\r\n/\rclose' });
      expect(await repository.pullRequests()).toMatchObject([{ state: 'open', isDraft: false }]);
    }
    await host.describe(number, { title: 'Long', body: 'é'.repeat(host.mostCharacters) });
    expect((await repository.pullRequests())[0]?.body).toHaveLength(host.mostCharacters);

    await repository.addComment(number, '<!-- impact -->\n\nNot ours');
    for (const body of ['x'.repeat(host.mostCharacters), 'Second\n/close', 'Second\n/close']) {
      await host.comment(number, 'impact', body);
    }
    await host.comment(number, 'checks', 'First');
    for (const marker of ['checks', 'absent']) await host.comment(number, marker, 'Other', { onlyUpdate: true });
    expect(await repository.comments(number)).toEqual([
      { author: 'colleague', body: '<!-- impact -->\n\nNot ours' },
      { author: 'veranda', body: expect.stringMatching(/^<!-- impact -->\n\nSecond\n.?\/close$/) },
      { author: 'veranda', body: '<!-- checks -->\n\nOther' },
    ]);

    for (const state of ['pending', 'pending', 'failure'] as const) {
      await host.setStatus(commit, { context: 'veranda', state, description: 'x'.repeat(999), url: server().server });
    }
    expect(await repository.statuses(commit)).toEqual([
      { context: 'veranda', state: 'failure', description: expect.stringMatching(/^x{139,254}…$/) },
    ]);

    expect(await host.setState(number, 'closed')).toMatchObject({ state: 'closed' });
    expect(await host.listOpen('main')).toEqual([]);
    expect(await host.merge(number, commit, TEXT)).toMatchObject({ waitsFor: ['someone to reopen it'] });
    expect(await host.setState(number, 'open')).toMatchObject({ state: 'open' });

    // Whether it is reopened or replaced, exactly one must be open, at the new commit.
    await repository.close(number);
    const later = await repository.commit(HEAD, { 'web.yaml': 'replicas: 3\n' });
    if ((await host.setState(number, 'open')).state === 'closed') await host.open(HEAD, 'main', TEXT);
    expect(await host.listOpen('main')).toMatchObject([{ head: HEAD, commit: later }]);
  });

  it('knows the commit of a merge that a person made by any method, after the branch is gone', async () => {
    const repository = await server().createRepository();
    await repository.commit('main', { 'web.yaml': 'replicas: 1\n' });
    const host = await hostOf(server(), repository);
    const methods: MergeMethod[] = ['fast-forward', 'merge', 'squash', 'rebase'];
    const opened = [];
    for (const method of methods) {
      const commit = await repository.commit(`by/${method}`, { [method]: method });
      opened.push({ method, commit, number: await repository.openPullRequest(`by/${method}`) });
    }
    expect((await host.listOpen('main')).map(({ number }) => number)).toEqual([4, 3, 2, 1]);
    const expected = [];
    for (const { method, commit, number } of opened) {
      await repository.mergeAsPerson(number, method, { deleteHead: true });
      const merge = { commit: repository.tip('main'), by: 'dev' };
      expected.push({ number, state: 'merged', head: `by/${method}`, commit, isFork: false, merge });
    }
    for (const pull of expected) {
      expect(repository.tip(pull.head)).toBeUndefined();
      expect(await host.get(pull.number)).toMatchObject(pull);
      expect(await host.find(pull.head, 'main')).toMatchObject(pull);
    }
  });

  it("tells a fork's pull request from its own, and names conflicts", async () => {
    const { repository, host, commit, number } = await proposal();
    const fork = await repository.fork();
    const theirs = await fork.commit(HEAD, { 'web.yaml': 'replicas: 9\n' });
    const other = await fork.openPullRequest(HEAD);
    expect(await host.listOpen('main')).toMatchObject([
      { number: other, author: 'colleague', head: HEAD, commit: theirs, isFork: true },
      { number, isFork: false },
    ]);
    expect(await host.find(HEAD, 'main')).toMatchObject({ number });
    const refs = server().kind === 'gitlab' ? 'merge-requests' : 'pull';
    expect(read(repository, 'show', `refs/${refs}/${other}/head:web.yaml`)).toBe('replicas: 9');

    await repository.commit('main', { 'web.yaml': 'replicas: 5\n' });
    const conflicts = { waitsFor: [expect.stringContaining('conflicts')] };
    await expect.poll(() => host.merge(number, commit, TEXT), PATIENCE).toMatchObject(conflicts);
  });

  it('waits for someone who may merge, and for a branch that is behind', async () => {
    const { repository, host, commit, number } = await proposal();
    await repository.commit('main', { 'db.yaml': 'size: 1\n' });
    await repository.protect('main', { onlyAdminsMerge: true });
    expect(await host.merge(number, commit, TEXT)).toMatchObject({
      waitsFor: [expect.stringContaining('someone who may merge it')],
    });
    if (host.kind !== 'github')
      expect((await host.rulesOf('main')).lacks).toEqual([expect.stringMatching(/not merge/)]);

    await repository.commit('stage', { 'cache.yaml': 'size: 1\n' });
    await repository.protect('stage', { upToDate: true });
    const behind = await host.open(HEAD, 'stage', TEXT);
    await expect
      .poll(() => host.merge(behind.number, commit, TEXT), PATIENCE)
      .toEqual({ waitsFor: ['its branch to be brought up to date'], isBehind: true });
  });

  it('merges signed commits into a branch that requires them', async () => {
    const { repository, host, commit, number } = await proposal({ signatures: true });
    expect(await (await hostOf(server(), repository, 'dev')).rulesOf('main')).toMatchObject({ needsSignatures: true });
    // GitLab checks signatures when commits are pushed.
    if (host.kind !== 'gitlab') {
      await expect
        .poll(() => host.merge(number, commit, TEXT), PATIENCE)
        .toMatchObject({ waitsFor: ['signed commits'] });
    }
    const signed = await repository.commit('signed', { 'db.yaml': 'size: 1\n' }, { signed: true });
    const pull = await merged(host, (await host.open('signed', 'main', TEXT)).number, signed);
    expect(pull.merge?.commit).toBe(repository.tip('main'));
  });
}
