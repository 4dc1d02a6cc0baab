import {
  type DoubleRepository,
  git,
  type HostDouble,
  type Protection,
  startGitHubDouble,
  startGitLabDouble,
} from '@veranda/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { GitHost } from './git-host';
import { hostFinder } from './hosts';
import { holdToDescription } from './testing/description.test.support';
import { accessTo, hostOf, TEXT } from './testing/hosts.test.support';

interface Scene {
  double: HostDouble;
  repository: DoubleRepository;
  commit: string;
  /** Moves the clock of the clients and of the double. */
  pass(seconds: number): void;
  now(): number;
  connect(account?: 'dev' | 'veranda' | 'reader', repository?: DoubleRepository): Promise<GitHost>;
}

/** A branch `web` that is ready to be proposed. The double's clock is a day behind. */
async function scene(start: typeof startGitHubDouble, protection?: Protection): Promise<Scene> {
  let now = Date.parse('2027-01-02T00:00:00Z');
  const double = await start({ clock: { now: () => now - 86_400_000 } });
  onTestFinished(() => double.stop());
  holdToDescription(double);
  const repository = await double.createRepository();
  await repository.commit('main', { 'web.yaml': 'replicas: 1\n' });
  if (protection) await repository.protect('main', protection);
  const finder = hostFinder({ clock: { now: () => now }, sleep: async () => {} });
  return {
    double,
    repository,
    commit: await repository.commit('web', { 'web.yaml': 'replicas: 2\n' }),
    pass(seconds): void {
      now += seconds * 1000;
    },
    now: () => now,
    connect: (account = 'veranda', other = repository) => hostOf(double, other, account, finder),
  };
}

describe.each([
  ['GitHub', startGitHubDouble, 12],
  ['GitLab', startGitLabDouble, 14],
])('on the double of %s', (_name, start, mostRequests) => {
  it('proposes and merges with few requests', async () => {
    const { double, connect, commit } = await scene(start, {});
    const host = await connect();
    await host.rulesOf('main');
    await host.find('web', 'main');
    const { number } = await host.open('web', 'main', TEXT);
    await host.setStatus(commit, { context: 'veranda', state: 'success', description: 'Passed' });
    expect(await host.merge(number, commit, TEXT)).toMatchObject({ state: 'merged' });
    expect(double.requests.counted).toBeLessThanOrEqual(mostRequests);
  });

  it('lists a page with one request, and follows further pages', async () => {
    const { double, repository, connect, commit } = await scene(start);
    const host = await connect();
    const open = async (from: number, to: number): Promise<void> => {
      for (let at = from; at <= to; at++) {
        git(repository.folder, 'update-ref', `refs/heads/site-${at}`, commit);
        await repository.openPullRequest(`site-${at}`);
      }
    };
    await open(1, 100);
    double.requests.total = 0;
    expect(await host.listOpen('main')).toHaveLength(100);
    expect(double.requests.total).toBe(1);
    await open(101, 103);
    const numbers = Array.from({ length: 103 }, (_, at) => 103 - at);
    expect((await host.listOpen('main')).map(({ number }) => number)).toEqual(numbers);

    const statuses: number[] = [];
    double.watch(({ status }) => statuses.push(status));
    expect(await host.listOpen('main')).toHaveLength(103);
    expect(statuses).toEqual([304, 304]);
  });

  it('finds its comment on a page that follows a full, unchanged one', async () => {
    const { repository, connect } = await scene(start);
    const host = await connect();
    const number = await repository.openPullRequest('web');
    for (let at = 0; at < 100; at++) await repository.addComment(number, `Comment ${at}`);
    for (const body of ['First', 'Second']) await host.comment(number, 'impact', body);
    expect((await repository.comments(number)).slice(100)).toEqual([
      { author: 'veranda', body: '<!-- impact -->\n\nSecond' },
    ]);
  });

  it.each([
    ['its requests are used up', (double: HostDouble) => double.limitRequests(0, 600)],
    ['a burst', (double: HostDouble) => double.throttle(600)],
  ])('holds back all repositories of an account after %s', async (_limit, impose) => {
    const { double, connect, pass, now } = await scene(start);
    const [host, other] = [await connect(), await connect('veranda', await double.createRepository())];
    const limited = { kind: 'busy', code: 'rate-limited', details: { retryAt: now() + 600_000 } };
    impose(double);
    double.requests.total = 0;
    await expect(host.listOpen('main')).rejects.toMatchObject(limited);
    pass(599);
    await expect(other.listOpen('main')).rejects.toMatchObject(limited);
    await expect(other.get(1)).rejects.toMatchObject(limited);
    expect(double.requests.total).toBe(1);
    pass(1);
    expect(await other.listOpen('main')).toEqual([]);
  });

  it('stops after the last request that an account has, and lets other accounts go on', async () => {
    const { double, connect } = await scene(start);
    const [host, admin] = [await connect(), await connect('dev')];
    double.limitRequests(1, 60);
    double.requests.total = 0;
    await host.listOpen('main');
    await expect(host.listOpen('main')).rejects.toMatchObject({ code: 'rate-limited' });
    expect(double.requests.total).toBe(1);
    expect(await admin.listOpen('main')).toEqual([]);
  });

  it('gives the host a few tries to notice a push and to check it', async () => {
    const { double, repository, connect } = await scene(start);
    const host = await connect();
    const { number } = await host.open('web', 'main', TEXT);
    const commit = await repository.commit('web', { 'db.yaml': 'size: 1\n' });
    double.delayPushes(3);
    double.delayChecks(100);
    expect(await host.merge(number, commit, TEXT)).toEqual({ waitsFor: ['the host to check it'], isBehind: false });
    double.delayChecks(2);
    expect(await host.merge(number, commit, TEXT)).toMatchObject({ state: 'merged', commit });
  });

  it('merges nothing that is pushed between its look and its merge', async () => {
    const { double, repository, connect, commit } = await scene(start);
    const host = await connect();
    const { number } = await host.open('web', 'main', TEXT);
    const stop = double.watch(() => {
      stop();
      return repository.commit('web', { 'web.yaml': 'replicas: 0\n' });
    });
    expect(await host.merge(number, commit, TEXT)).toMatchObject({
      waitsFor: ['its branch to be at the reviewed commit'],
    });
    expect(await repository.pullRequests()).toMatchObject([{ state: 'open' }]);
  });

  it('joins the queue, even as an administrator', async () => {
    const { repository, connect, commit } = await scene(start, { queue: true, ruleset: true });
    await repository.allowOnly('rebase');
    const host = await connect('dev');
    const { number } = await host.open('web', 'main', TEXT);
    const queued = { waitsFor: ['the merge queue'], isBehind: false };
    expect(await host.merge(number, commit, TEXT)).toEqual(queued);
    expect(await host.merge(number, commit, TEXT)).toEqual(queued);
    expect(repository.runQueue()).toEqual([number]);
    expect((await host.get(number)).merge?.commit).toBe(repository.tip('main'));
  });

  it('names a draft and open threads', async () => {
    const { repository, connect, commit } = await scene(start, { resolvedThreads: true });
    const number = await repository.openPullRequest('web');
    repository.openThread(number);
    repository.markAsDraft(number);
    expect(await (await connect('dev')).merge(number, commit, TEXT)).toMatchObject({
      waitsFor: ['someone to mark it as ready', 'its open threads to be resolved'],
    });
  });

  it('does not merge over requested changes', async () => {
    const { repository, connect, commit } = await scene(start, { reviews: start === startGitHubDouble ? 1 : 0 });
    const number = await repository.openPullRequest('web');
    await repository.requestChanges(number);
    expect(await (await connect('dev')).merge(number, commit, TEXT)).toMatchObject({
      waitsFor: expect.arrayContaining(['the changes that a reviewer requested']),
    });
  });

  it("names a token's missing scope", async () => {
    const { connect } = await scene(start);
    expect((await (await connect('reader')).rulesOf('main')).lacks[1]).toMatch(/the scope `(repo|api)`/);
  });

  it('asks for the token before each request, and keeps a refused one out of the error', async () => {
    const { double, repository } = await scene(start);
    let access = await accessTo(double)();
    const host = await hostFinder({ clock: Date }).find(repository.url, async () => access);
    access = { ...access, token: 'expired-token' };
    const error = await host?.listOpen('main').catch((error) => error);
    expect(error).toMatchObject({ code: 'host-refused', message: expect.stringContaining('Renew the token') });
    expect(JSON.stringify([error, error.stack])).not.toContain('expired-token');
  });
});

describe('on GitHub', () => {
  it('spends nothing on asking an idle repository again', async () => {
    const { double, repository, connect } = await scene(startGitHubDouble, { reviews: 1, ruleset: true });
    await repository.openPullRequest('web');
    const host = await connect();
    const ask = (): Promise<unknown> => Promise.all([host.listOpen('main'), host.rulesOf('main')]);
    const first = await ask();
    double.requests.counted = 0;
    expect(await ask()).toEqual(first);
    expect(double.requests.counted).toBe(0);
  });

  it('holds an administrator to a ruleset', async () => {
    const rules = { ruleset: true, reviews: 2, statuses: ['ci/test'], signatures: true };
    const { repository, connect, commit } = await scene(startGitHubDouble, rules);
    expect(await (await connect()).rulesOf('main')).toEqual({
      needsPullRequest: true,
      needsSignatures: true,
      lacks: [],
    });
    const number = await repository.openPullRequest('web');
    await repository.approve(number);
    expect(await (await connect('dev')).merge(number, commit, TEXT)).toMatchObject({
      waitsFor: ['1 approving review', 'the status ci/test', 'signed commits'],
    });
  });

  it('rebases where that is the only method', async () => {
    const { repository, connect, commit } = await scene(startGitHubDouble);
    await repository.allowOnly('rebase');
    const pull = await (await connect()).merge(await repository.openPullRequest('web'), commit, TEXT);
    expect(pull).toMatchObject({ merge: { commit: repository.tip('main') } });
    expect(repository.tip('main')).not.toBe(commit);
  });
});

describe('on GitLab', () => {
  it('fast-forwards where the project does', async () => {
    const { repository, connect, commit } = await scene(startGitLabDouble);
    await repository.allowOnly('fast-forward');
    const pull = await (await connect()).merge(await repository.openPullRequest('web'), commit, TEXT);
    expect(pull).toMatchObject({ merge: { commit } });
    expect(repository.tip('main')).toBe(commit);
  });

  it('lets no description of a new merge request act', async () => {
    const { repository, connect } = await scene(startGitLabDouble);
    await (await connect()).open('web', 'main', { title: '(Draft) web', body: ' /close\ntext\n/draft' });
    expect(await repository.pullRequests()).toMatchObject([
      { state: 'open', isDraft: false, title: '“(Draft) web”', body: '\u200B/close\ntext\n\u200B/draft' },
    ]);
  });
});
