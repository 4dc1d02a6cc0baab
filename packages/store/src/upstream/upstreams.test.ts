import { renameSync, rmSync } from 'node:fs';
import { filesFromTexts, textOf, withTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { AUTHOR, draft, move, outcome, packageWith, publish, writeTo } from '../testing/actions';
import { newCache, storeOn } from '../testing/caches.test.support';

const notes = (text: string) => filesFromTexts({ 'notes.txt': text });

describe('fetchPackage', () => {
  it('resolves a ref in the order that kpt does', async () => {
    const repo = bareRepository();
    const cache = newCache();
    const refs = ['tags/v1', 'heads/v1', 'tags/a/v1', 'tags/a/b/v1'];
    for (const ref of refs) {
      const commit = pushFolder(repo, 'a/b', notes(ref));
      git(repo, 'update-ref', `refs/${ref}`, commit);
      expect(await cache.fetchPackage({ repo, directory: 'a/b/', ref: 'v1' })).toEqual({
        files: notes(ref),
        lock: { repo, directory: '/a/b', ref: ref.replace(/^\w+\//, ''), commit },
      });
    }
    const ref = git(repo, 'rev-parse', '--short', 'main~1');
    expect((await cache.fetchPackage({ repo, directory: 'a/b', ref })).files).toEqual(notes('tags/a/v1'));
    for (const ref of ['v2', '--all', 'main~1', 'main\nv1']) {
      expect(await outcome(cache.fetchPackage({ repo, directory: 'a/b', ref }))).toBe('no-such-ref');
    }
    expect(await outcome(cache.fetchPackage({ repo, directory: 'a/b/notes.txt' }))).toBe('no-such-folder');
  });

  it("takes the remote's default branch when no ref is given", async () => {
    const repo = bareRepository();
    const cache = newCache();
    git(repo, 'symbolic-ref', 'HEAD', 'refs/heads/trunk');
    expect(await cache.defaultBranch(repo)).toBe('trunk');
    git(repo, 'branch', 'trunk', pushFolder(repo, '', notes('trunk')));
    expect(await cache.defaultBranch(repo)).toBe('trunk');
    expect(await cache.fetchPackage({ repo, directory: '/' })).toMatchObject({
      files: notes('trunk'),
      lock: { directory: '/', ref: 'trunk' },
    });
  });

  it("takes a lock's commit even if its tag has moved, with no network once cached, also after a restart", async () => {
    const repo = bareRepository();
    const commit = pushFolder(repo, 'web', notes('locked'));
    git(repo, 'tag', '--message=Release', 'web/v1', commit);
    const lock = { repo, directory: '/web', ref: 'web/v1', commit: git(repo, 'rev-parse', 'web/v1') };
    git(repo, 'tag', '--force', 'web/v1', pushFolder(repo, 'web', notes('moved')));
    const folder = scratchFolder();
    const expected = { files: notes('locked'), lock: { ...lock, commit } };
    expect(await newCache({}, folder).fetchPackage(lock)).toEqual(expected);
    expect(await outcome(newCache({}, folder).fetchPackage({ ...lock, commit: 'a'.repeat(40) }))).toBe(
      'no-such-commit',
    );

    rmSync(repo, { recursive: true });
    expect(await newCache({}, folder).fetchPackage(lock)).toEqual(expected);
    expect((await newCache({}, folder).fetchPackage({ ...lock, repo: repo.slice(0, -4) })).files).toEqual(
      notes('locked'),
    );
  });

  it('finds the commit of a draft that has since been deleted', async () => {
    const store = storeOn(bareRepository());
    const created = await draft(store, 'web', 'gone');
    await store.remove(writeTo(created));
    expect((await newCache().fetchPackage(created.lock)).files).toEqual(packageWith('gone'));
  });

  it("accepts Porch's locks: .git added, and the Repository's directory only in the ref", async () => {
    const repo = bareRepository();
    pushFolder(repo, 'web', notes('another package'));
    const commit = pushFolder(repo, 'blueprints/web', notes('meant'), 'blueprints/web/v1');
    renameSync(repo, repo.slice(0, -'.git'.length));
    for (const ref of ['blueprints/web/v1', 'drafts/blueprints/web/ws']) {
      expect(await newCache().fetchPackage({ repo, directory: 'web', ref, commit })).toEqual({
        files: notes('meant'),
        lock: { repo, directory: '/blueprints/web', ref, commit },
      });
    }
    expect(await outcome(newCache().fetchPackage({ repo: `${repo}x`, directory: '' }))).toBe('repository-not-found');
  });
});

it('listVersions gives the tags that hold the folder, newest first, then the default branch', async () => {
  const repo = bareRepository();
  pushFolder(repo, 'db', notes(''), 'v0.1.0');
  const commit = pushFolder(repo, 'apps/web', notes(''));
  const expected = ['apps/web/v10', 'apps/web/v9', 'apps/v2.0.0', 'v2.0.0-rc.10', 'v2.0.0-rc.2', 'v1.10.0', 'stable'];
  for (const tag of [...expected, 'v9', 'db/v11', 'apps/web/inner/v12'])
    git(repo, 'tag', '--message=Release', tag, commit);
  expect(await newCache().listVersions({ repo, directory: '/apps/web' })).toMatchObject(
    [...expected, 'main'].map((ref) => ({ ref, commit })),
  );
});

it('lastChange names whoever edited the file, not whoever approved', async () => {
  const cache = newCache();
  const store = storeOn(bareRepository(), cache);
  await publish(store, 'web', 'first');
  const files = withTexts(packageWith('first'), [['*.txt', 'odd']]);
  const actor = { name: 'Web team', email: 'web@example.com' };
  const created = await draft(store, 'web', 'second', packageWith('first'));
  const saved = await store.save({ ...writeTo(created, actor), files, message: 'Add a file' });
  const { lock } = await move(store, await move(store, saved, 'Proposed'), 'Published');

  expect(textOf((await cache.fetchPackage(lock)).files.get('*.txt'))).toBe('odd');
  expect(await cache.lastChange(lock, '*.txt')).toEqual({ actor, at: saved.updatedAt, message: 'Add a file' });
  expect(await cache.lastChange(lock, 'notes.txt')).toMatchObject({ actor: AUTHOR, message: 'Create web in first' });
  expect(await cache.lastChange(lock, 'n*')).toBeUndefined();
});
