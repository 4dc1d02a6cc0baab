import { bareRepository, Checkout, git, pushFolder } from '@veranda/testing';
import { describe, expect, it, vi } from 'vitest';
import { draft, move, outcome, packageWith, propose, publish, summary, unpublish } from '../testing/actions';
import { newCache } from '../testing/caches.test.support';

function environments(url: string, cache = newCache()) {
  const open = (branch: string) => cache.openStore({ url, branch, directory: '' });
  return { staging: open('env/staging'), prod: open('prod') };
}

function remoteWithBoth() {
  const remote = bareRepository();
  pushFolder(remote, 'web', packageWith('shared'));
  for (const branch of ['env/staging', 'prod']) git(remote, 'branch', branch, 'main');
  return remote;
}

describe('two branches of one remote', () => {
  it('each show and change their own drafts and tags, even if the other is registered elsewhere', async () => {
    const remote = remoteWithBoth();
    const staging = newCache().openStore({ url: remote, branch: 'env/staging', directory: '' });
    const prod = newCache().openStore({ url: remote, branch: 'prod', directory: '' });
    const released = await publish(staging, 'web', 'released');
    const proposal = await propose(staging, 'web', 'waiting');
    const colleague = new Checkout(remote).switchTo('proposed/web/waiting');
    colleague.commit({ 'web/more.txt': '' });
    colleague.push();

    await prod.refresh();
    expect(await summary(prod)).toEqual(['web prod -1 Published']);
    expect(await outcome(move(prod, proposal, 'Published'))).toBe('no-such-revision');
    expect(await outcome(unpublish(prod, released))).toBe('no-such-revision');
    expect(await publish(prod, 'web', 'released')).toMatchObject({ revision: 2 });
    await staging.refresh();
    expect(await summary(staging)).toEqual([
      'web env/staging -1 Published',
      'web released 1 Published',
      'web waiting 0 Proposed',
    ]);
  });

  it('each tell who asked to remove a package, after the other has removed it', async () => {
    const { staging, prod } = environments(remoteWithBoth());
    const asked = await move(prod, (await prod.list())[0]!, 'DeletionProposed');
    await unpublish(staging, (await staging.list())[0]!);
    await prod.refresh();
    expect(await prod.deletionRequest(asked)).toBeDefined();
  });

  it('may each have a draft of one name', async () => {
    const remote = remoteWithBoth();
    const { staging, prod } = environments(remote);
    const inProd = await draft(prod, 'web', 'same', packageWith('for prod'));
    const inStaging = await propose(staging, 'web', 'same', packageWith('for staging'));
    expect(inStaging.workspace).toBe('same');
    await move(prod, await move(prod, inProd, 'Proposed'), 'Published');
    expect(await outcome(draft(staging, 'web', 'same'))).toBe('workspace-taken');
    expect(await move(staging, inStaging, 'Published')).toMatchObject({ workspace: 'same', revision: 2 });
    expect(git(remote, 'show', 'prod:web/notes.txt', 'env/staging:web/notes.txt')).toBe('for prodfor staging');
  });

  it('tell by history whose a ref is that names no branch, as soon as both are registered', async () => {
    const remote = remoteWithBoth();
    git(remote, 'tag', 'web/v1', 'main');
    const colleague = new Checkout(remote).switchTo('env/staging');
    colleague.commit({ 'web/notes.txt': 'staged' });
    colleague.git('push', '--quiet', 'origin', 'HEAD', 'HEAD:refs/tags/web/v2');
    colleague.commit({ 'web/notes.txt': 'drafted' });
    colleague.git('push', '--quiet', 'origin', 'HEAD:refs/heads/drafts/web/by-hand');

    const cache = newCache();
    const prod = cache.openStore({ url: remote, branch: 'prod', directory: '' });
    expect(await summary(prod)).toHaveLength(4);
    const listener = vi.fn();
    prod.watch(listener);
    const staging = cache.openStore({ url: remote, branch: 'env/staging', directory: '' });
    await vi.waitFor(() => expect(listener).toHaveBeenCalled(), 60_000);
    expect(await summary(prod)).toEqual(['web prod -1 Published', 'web v1 1 Published']);
    expect(await summary(staging)).toHaveLength(4);
    const shared = (await prod.list()).find((it) => it.revision === 1)!;
    expect(await outcome(unpublish(prod, shared))).toBe('shared-tag');
  });

  it('both start when the first draft is made in an empty remote', async () => {
    const { staging, prod } = environments(bareRepository());
    await Promise.all([publish(staging, 'web', 'first'), publish(prod, 'db', 'first')]);
    expect(await summary(prod)).toEqual(['db first 1 Published', 'db prod -1 Published']);
  });
});

describe('an empty remote', () => {
  it.each(['master', 'main', 'env/prod'])('gets the branch %s if its HEAD names that', async (branch) => {
    const url = bareRepository();
    git(url, 'symbolic-ref', 'HEAD', `refs/heads/${branch}`);
    const cache = newCache();
    await publish(cache.openStore({ url, branch: await cache.defaultBranch(url), directory: '' }), 'web', 'first');
    expect(new Checkout(url).read('web/notes.txt')).toBe('first');
  });

  it('stays empty after a draft that is refused', async () => {
    const url = bareRepository();
    expect(await outcome(draft(environments(url).prod, 'web', 'Bad name'))).toBe('bad-name');
    expect(git(url, 'for-each-ref')).toBe('');
  });
});
