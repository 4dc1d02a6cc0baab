import { withTexts } from '@veranda/krm';
import { bareRepository, Checkout, git, pushFolder } from '@veranda/testing';
import { describe, expect, it, vi } from 'vitest';
import { GitRunner } from '../git/runner';
import type { PackageStore, StoredRevision } from '../package-store';
import {
  APPROVER,
  AUTHOR,
  draft,
  KPTFILE,
  move,
  outcome,
  packageWith,
  propose,
  publish,
  summary,
  unpublish,
  writeTo,
} from '../testing/actions';
import { storeOn } from '../testing/caches.test.support';

async function published() {
  const remote = bareRepository();
  const store = storeOn(remote);
  const first = await publish(store, 'web', 'first');
  const colleague = new Checkout(remote);
  const push = (branch: string, files: Record<string, string | null>) => {
    const commit = colleague.switchTo(branch).commit(files);
    colleague.push();
    return commit;
  };
  const now = async ({ package: name, workspace }: StoredRevision) => {
    await store.refresh();
    return (await store.list()).find((it) => it.package === name && it.workspace === workspace)!;
  };
  const purge = (commit: string) => {
    colleague.switchTo('main').git('rebase', '--quiet', '--onto', `${commit}^`, commit);
    colleague.push('--force');
  };
  return { remote, store, first, colleague, push, now, purge };
}

async function catchUp(store: PackageStore, revision: StoredRevision, files = packageWith('merged')) {
  await store.refresh();
  return store.save({ ...writeTo(revision), files, caughtUpWith: (await store.baseline(revision)).mark });
}

const approve = async (store: PackageStore, revision: StoredRevision) =>
  move(store, await move(store, revision, 'Proposed'), 'Published');

describe('a proposal whose branch Porch left behind when it published it', () => {
  it('is not published again, and can be discarded', async () => {
    const { remote, store } = await published();
    const proposal = await propose(store, 'web', 'second');
    await move(store, proposal, 'Published');
    git(remote, 'update-ref', 'refs/heads/proposed/web/second', proposal.lock.commit);
    await store.refresh();
    const leftOver = (await store.list()).find((it) => it.lifecycle === 'Proposed')!;
    await expect(move(store, leftOver, 'Published')).rejects.toThrow('already published, as v2');
    await store.remove(writeTo(leftOver));
    expect(await summary(store)).toEqual(['web first 1 Published', 'web main -1 Published', 'web second 2 Published']);
  });
});

describe('a hotfix on the branch', () => {
  it('refuses a new draft whose source lacks it', async () => {
    const { store, first, push } = await published();
    const begun = await draft(store, 'web', 'begun');
    push('main', { 'web/notes.txt': 'hotfix' });
    const copy = (source: StoredRevision) =>
      store.create({
        key: { package: 'web', workspace: 'next' },
        files: packageWith('first'),
        origin: { type: 'edit', source },
        actor: AUTHOR,
      });
    expect([await outcome(copy(first)), await outcome(copy(begun))]).toEqual(['stale-version', 'stale-draft']);
  });

  it('makes a draft stale that Porch copied from the tag onto it', async () => {
    const { store, colleague, push, now, first } = await published();
    push('main', { 'web/notes.txt': 'hotfix' });
    const task = { type: 'edit', edit: { sourceRef: { name: 'sites.web.first' } } };
    colleague.git('checkout', '--quiet', '-b', 'drafts/web/copy');
    colleague.commit(
      { 'web/notes.txt': 'first', 'web/more.txt': '' },
      `Copy\n\nkpt:${JSON.stringify({ package: 'web', workspaceName: 'copy', revision: '0', task })}`,
    );
    colleague.push();
    const copy = await now({ ...first, workspace: 'copy' });
    const baseline = { began: packageWith('first'), current: packageWith('hotfix'), stale: true };
    expect(await store.baseline(copy)).toMatchObject(baseline);
    expect(await store.baseline(await catchUp(store, copy))).toMatchObject({ stale: false });
  });

  it('stays when the revision after it is deleted', async () => {
    const { remote, store, push } = await published();
    push('main', { 'web/notes.txt': 'hotfix' });
    await store.refresh();
    const second = await publish(store, 'web', 'second');
    expect(await store.heldBefore(second)).toEqual(packageWith('hotfix'));
    await unpublish(store, second);
    expect(git(remote, 'show', 'main:web/notes.txt')).toBe('hotfix');
  });

  it('is no part of a draft that a colleague merged it into, or rebased onto it', async () => {
    const { store, colleague, push, now } = await published();
    const drafts = [await draft(store, 'web', 'merge'), await draft(store, 'web', 'rebase')];
    push('main', { 'web/hotfix.txt': 'hotfix', 'README.md': 'Read me' });
    for (const revision of drafts) {
      colleague.switchTo(`drafts/web/${revision.workspace}`).git(revision.workspace, '--quiet', 'origin/main');
      colleague.push('--force');
      const updated = await now(revision);
      expect(await store.baseline(updated)).toMatchObject({ stale: false });
      expect(await store.outsideChanges(updated)).toEqual([]);
    }
  });

  it('is kept by whoever merges a draft with git after it caught up', async () => {
    const { store, colleague, push } = await published();
    const next = await draft(store, 'web', 'next');
    push('main', { 'web/notes.txt': 'hotfix', 'README.md': 'Read me' });
    await catchUp(store, next);
    colleague.switchTo('main').git('merge', '--quiet', 'origin/drafts/web/next');
    expect([colleague.read('web/notes.txt'), colleague.read('README.md')]).toEqual(['merged', 'Read me']);
  });
});

describe("a colleague's commit on a draft that reaches outside the package", () => {
  it('blocks approving and catching up, until the changes are set aside where git can merge them', async () => {
    const { remote, store, colleague, push, now } = await published();
    push('main', { 'old.txt': 'old', 'web-ci/job': 'old', 'shape/file': '' });
    const proposal = await propose(store, 'web', 'next');
    colleague.switchTo('proposed/web/next').git('rm', '--quiet', '-r', 'shape');
    colleague.commit({ 'web/more.txt': 'more', 'old.txt': null, 'web-ci/job': 'new', shape: 'a file now' });
    colleague.push();
    push('main', { 'later.txt': 'later' });

    const seen = await now(proposal);
    expect(await store.outsideChanges(seen)).toEqual(['old.txt', 'shape', 'shape/file', 'web-ci/job']);
    expect(await outcome(move(store, seen, 'Published'))).toBe('outside-changes');
    const reopened = await move(store, seen, 'Draft');
    expect(await outcome(catchUp(store, reopened))).toBe('outside-changes');

    const tidy = await store.setAside(writeTo(reopened));
    const aside = git(remote, 'branch', '--list', '--format=%(refname:short)', 'set-aside/*');
    expect((await store.history(tidy))[0]?.message).toContain(aside);
    expect(await store.setAside(writeTo(tidy))).toEqual(tidy);
    await approve(store, tidy);
    expect(git(remote, 'show', 'main:web/more.txt', 'main:web-ci/job')).toBe('moreold');

    colleague.switchTo('main').git('merge', '--quiet', `origin/${aside}`);
    const paths = ['web/notes.txt', 'web/more.txt', 'web-ci/job', 'old.txt', 'shape', 'later.txt'];
    expect(paths.map((path) => colleague.read(path))).toEqual([
      'next',
      'more',
      'new',
      undefined,
      'a file now',
      'later',
    ]);
  });

  it('blocks nothing once it is reverted, or the branch has the same change', async () => {
    const { store, push, now } = await published();
    const next = await draft(store, 'web', 'next');
    push('drafts/web/next', { 'a.txt': 'a', 'b.txt': 'b' });
    expect(await store.outsideChanges(await now(next))).toEqual(['a.txt', 'b.txt']);
    push('drafts/web/next', { 'a.txt': null });
    push('main', { 'b.txt': 'b' });
    expect(await outcome(approve(store, await now(next)))).toBe('done');
  });
});

describe('a commit that was purged from the branch', () => {
  const history = (remote: string) => git(remote, 'log', '--patch', '--diff-merges=separate', 'main');

  it('does not return with an older proposal of another package, which keeps its steps', async () => {
    const { remote, store, push, purge } = await published();
    const leak = push('main', { 'db/Kptfile': KPTFILE, 'db/password': 'leaked' });
    push('main', { 'later.txt': '' });
    const proposal = await propose(store, 'web', 'next');
    const steps = await store.history(proposal);
    purge(leak);

    const second = await move(store, proposal, 'Published');
    expect(history(remote)).not.toContain('leaked');
    expect(git(remote, 'ls-tree', '-r', '--name-only', 'main')).toBe('later.txt\nweb/Kptfile\nweb/notes.txt');
    const withoutVersions = (all: typeof steps) => all.map(({ version: _version, ...step }) => step);
    expect(withoutVersions(await store.history(second)).slice(1)).toEqual(withoutVersions(steps));
    expect(await store.readFiles(second)).toEqual(packageWith('next'));
  });

  it('makes a draft of the same package stale, and is in none of its steps once that is published', async () => {
    const { remote, store, push, purge } = await published();
    const leak = push('main', { 'web/password': 'leaked' });
    await store.refresh();
    const withLeak = (notes: string) => withTexts(packageWith(notes), [['password', 'leaked']]);
    const proposal = await propose(store, 'web', 'next', withLeak('next'));
    purge(leak);

    expect(await outcome(move(store, proposal, 'Published'))).toBe('stale-draft');
    expect(await store.baseline(proposal)).toMatchObject({ began: withLeak('first'), current: packageWith('first') });
    await approve(store, await catchUp(store, await move(store, proposal, 'Draft'), packageWith('next')));
    expect(history(remote)).not.toContain('leaked');
  });

  it.each(['begun', 'merged'])('blocks a draft into which it came with git, which %s it', async (how) => {
    const { remote, store, colleague, push, now, purge } = await published();
    const next = how === 'merged' ? await draft(store, 'web', 'next') : { package: 'web', workspace: 'next' };
    const leak = push('main', { 'web/password': 'leaked' });
    if (how === 'merged') colleague.switchTo('drafts/web/next').git('merge', '--quiet', '--no-edit', leak);
    colleague.git('push', '--quiet', 'origin', 'HEAD:refs/heads/drafts/web/next');
    const proposal = await move(store, await now(next as StoredRevision), 'Proposed');
    purge(leak);

    expect(await outcome(move(store, proposal, 'Published'))).toBe('purged');
    expect(history(remote)).not.toContain('leaked');
  });

  it.each(['begun', 'merged'])(
    'stays away for a server with a new cache, if git has %s a draft with it',
    async (how) => {
      const { remote, store, colleague, push } = await published();
      const before = git(remote, 'rev-parse', 'main');
      if (how === 'merged') await draft(store, 'web', 'next');
      push('main', { 'web/password': 'leaked', 'web/extra': 'seen' });
      const cleaned = push('main', { 'web/password': null });
      if (how === 'merged') colleague.switchTo('drafts/web/next').git('merge', '--quiet', '--no-edit', cleaned);
      colleague.commit({ 'web/mine': 'first try' });
      colleague.commit({ 'web/mine': 'own work' });
      colleague.git('push', '--quiet', 'origin', 'HEAD:refs/heads/drafts/web/next');
      git(remote, 'update-ref', 'refs/heads/main', before);

      const fresh = storeOn(remote);
      const next = (await fresh.list()).find((it) => it.workspace === 'next')!;
      // The approver is shown all that it adds to the branch as it is now.
      expect((await fresh.baseline(next)).began).toEqual(packageWith('first'));
      const second = await approve(fresh, next);
      expect([...(await fresh.readFiles(second)).keys()]).toEqual(expect.arrayContaining(['extra', 'mine']));
      expect(git(remote, 'log', '--all', '--patch', '--diff-merges=separate')).not.toContain('leaked');
      expect((await fresh.history(second, 'mine')).map(({ action }) => action)).toEqual(['saved']);
    },
  );

  it('is ruled out without a git process for a draft that only Veranda wrote to', async () => {
    const { store, push, now } = await published();
    const proposal = await propose(store, 'web', 'next');
    push('main', { 'later.txt': '' });
    await now(proposal);
    const local = vi.spyOn(GitRunner.prototype, 'local');
    expect(await store.purgeFault?.(proposal)).toBeUndefined();
    expect(local).not.toHaveBeenCalled();
    local.mockRestore();
  });

  it('is not undone by a draft that caught up with the purge, if it is then put back', async () => {
    const { remote, store, push, purge } = await published();
    const fix = push('main', { 'web/notes.txt': 'hotfix' });
    await store.refresh();
    const next = await draft(store, 'web', 'next');
    purge(fix);
    const caughtUp = await catchUp(store, next);
    git(remote, 'update-ref', 'refs/heads/main', fix);
    expect(await outcome(approve(store, caughtUp))).toBe('stale-draft');
  });
});

describe('deleting', () => {
  it('tells who asked and why, and lets a package that left the branch be made anew', async () => {
    const { store } = await published();
    const onBranch = (await store.list()).find((it) => it.onBranch)!;
    expect(await store.deletionRequest(onBranch)).toBeUndefined();
    const doomed = await store.changeLifecycle({ ...writeTo(onBranch), to: 'DeletionProposed', message: 'Closed.' });
    await draft(store, 'web', 'later');
    expect(await store.deletionRequest(doomed)).toMatchObject({ actor: AUTHOR, message: 'Closed.' });
    await store.remove(writeTo(doomed, APPROVER));

    const key = { package: 'web', workspace: 'anew' };
    await approve(
      store,
      await store.create({ key, files: packageWith('anew'), origin: { type: 'init' }, actor: AUTHOR }),
    );
    expect(await summary(store)).toContain('web anew 2 Published');
  });

  it('does not bring back what was purged before the latest revision', async () => {
    const { remote, store, colleague, push } = await published();
    const clean = git(remote, 'rev-parse', 'main');
    push('main', { 'web/password': 'leaked' });
    await store.refresh();
    const second = await publish(store, 'web', 'second');
    colleague.switchTo('main').git('reset', '--quiet', '--soft', clean);
    colleague.commit({});
    colleague.push('--force');
    expect(await outcome(unpublish(store, second))).toBe('purged');
    expect(git(remote, 'ls-tree', '-r', '--name-only', 'main')).toBe('web/Kptfile\nweb/notes.txt');
  });

  it('returns to what the branch held before, after a purge of something else', async () => {
    const { remote, store, colleague, push } = await published();
    push('main', { 'web/notes.txt': 'hotfix', password: 'leaked' });
    await store.refresh();
    const second = await publish(store, 'web', 'second');
    colleague.switchTo('main').git('reset', '--quiet', '--hard', 'HEAD~2');
    for (const notes of ['hotfix', 'second']) colleague.commit({ 'web/notes.txt': notes });
    colleague.push('--force');
    await unpublish(store, second);
    expect(git(remote, 'show', 'main:web/notes.txt')).toBe('hotfix');
  });

  it('is not proposed for a new package because it was for one that git took off the branch', async () => {
    const { store, push } = await published();
    await move(store, (await store.list()).find((it) => it.onBranch)!, 'DeletionProposed');
    push('main', { 'web/Kptfile': null, 'web/notes.txt': null });
    await store.refresh();
    const key = { package: 'web', workspace: 'anew' };
    await approve(
      store,
      await store.create({ key, files: packageWith('anew'), origin: { type: 'init' }, actor: AUTHOR }),
    );
    expect((await store.list()).find((it) => it.onBranch)?.lifecycle).toBe('Published');
  });

  it('gives a package that was there before its first revision back its files', async () => {
    const remote = bareRepository();
    pushFolder(remote, 'web', packageWith('by hand'));
    const store = storeOn(remote);
    await unpublish(store, await publish(store, 'web', 'first'));
    expect(git(remote, 'show', 'main:web/notes.txt')).toBe('by hand');
  });
});
