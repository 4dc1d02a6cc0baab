import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, corpusPath, git, hasCorpus, pushFolder, scratchFolder } from '@veranda/testing';
import { describe, expect, it, vi } from 'vitest';
import { draft, KPTFILE, move, outcome, packageWith, publish, summary } from '../testing/actions';
import { newCache, storeOn } from '../testing/caches.test.support';

describe.skipIf(!hasCorpus())("Porch's test repositories", () => {
  it('are listed as Porch lists them', async () => {
    const { cases } = JSON.parse(readFileSync(corpusPath('porch/git-repos/expected-revisions.json'), 'utf8'));
    expect(cases.length).toBeGreaterThan(10);
    const cache = newCache();
    for (const { archive, branch, directory, revisions, publishInfo = [] } of cases) {
      const url = scratchFolder();
      execFileSync('tar', ['--no-same-owner', '-xf', corpusPath('porch/git-repos', archive), '-C', url]);
      const listed = await cache.openStore({ url, branch, directory }).list();
      expect(
        listed.map((it) => [it.package, it.workspace, it.revision, it.lifecycle, it.lock.ref, it.lock.commit]).sort(),
        `${archive} ${directory}`,
      ).toEqual(
        revisions
          .map((it) => [
            it.packageName,
            it.workspaceName,
            it.revision,
            it.lifecycle,
            it.ref.replace(/^refs\/\w+\//, ''),
            it.commit,
          ])
          .sort(),
      );
      for (const info of publishInfo.filter((it) => it.publishedBy)) {
        expect(
          listed.find((it) => it.package === info.packageName && it.workspace === info.workspaceName),
        ).toMatchObject({
          updatedBy: { email: info.publishedBy },
          updatedAt: new Date(info.publishTimestamp).toISOString(),
        });
      }
    }
  });
});

describe('listing', () => {
  it('skips each odd ref alone, and keeps colliding workspaces apart', async () => {
    const remote = bareRepository();
    const empty = pushFolder(remote, '', filesFromTexts({ 'README.md': '' }));
    const old = pushFolder(remote, 'web', filesFromTexts({ Kptfile: KPTFILE, 'inner/Kptfile': KPTFILE }), 'web/v1');
    const tip = pushFolder(remote, 'web', packageWith('new'));
    const annotated = (line: string) =>
      git(remote, 'commit-tree', `${tip}^{tree}`, '-m', `Subject\n\nkpt:{\n  kpt:${line}`);
    const refs = {
      'heads/drafts/x': tip,
      'heads/proposed/x': tip,
      'heads/drafts/web/empty': empty,
      'heads/drafts/web/v1': tip,
      'heads/proposed/web/v1': old,
      'heads/deletionProposed/web/v99': tip,
      'heads/feature/web/v1': tip,
      'tags/v1': tip,
      'tags/web/main': old,
      'tags/web/v1.2.3': tip,
      'tags/web/2': tip,
      'tags/web/inner/v1': old,
      'tags/web/v4': annotated('{"package":"web","workspaceName":"void","revision":4}'),
      'tags/web/v5': annotated('{"package":"db","workspaceName":"foreign","revision":"5"}'),
      'tags/web/v6': annotated('{"package":"web","workspaceName":"kept","revision":"v9"}'),
      'tags/web/blob': git(remote, 'rev-parse', `${tip}:README.md`),
      'tags/web/tree': git(remote, 'rev-parse', `${tip}^{tree}`),
    };
    for (const [name, id] of Object.entries(refs)) git(remote, 'update-ref', `refs/${name}`, id);
    git(remote, 'tag', '--message=Release', 'web/v3', tip);

    const store = storeOn(remote);
    expect(await summary(store)).toEqual([
      'web kept 6 Published',
      'web main -1 Published',
      'web main~2 -1 Published',
      'web v1 1 Published',
      'web v1.2.3 -1 Published',
      'web v1~2 0 Proposed',
      'web v1~3 0 Draft',
      'web v2 2 Published',
      'web v3 3 Published',
      'web v4 4 Published',
      'web v5 5 Published',
      'web/inner v1 1 Published',
    ]);
    const find = async (workspace: string) => (await store.list()).find((it) => it.workspace === workspace)!;
    expect(await store.readFiles(await find('v1~3'))).toEqual(packageWith('new'));
    expect(await outcome(move(store, await find('v1~3'), 'Proposed'))).toBe('workspace-taken');
    expect(await outcome(draft(store, 'web', 'v3'))).toBe('workspace-taken');
    expect(await outcome(draft(store, 'web', 'empty'))).toBe('workspace-taken');
    expect(await move(store, await find('v3'), 'DeletionProposed')).toMatchObject({ lifecycle: 'DeletionProposed' });
  });

  it.each(['', 'catalog/web'])('lists a Kptfile at the top of "%s" as a package, and publishes to it', async (top) => {
    const remote = bareRepository();
    pushFolder(remote, top, packageWith('root'));
    const cache = newCache();
    const store = storeOn(remote, cache, top);
    const [root] = await store.list();
    expect(await summary(store)).toEqual(['. main -1 Published']);
    expect(await store.readFiles(root!)).toEqual(packageWith('root'));
    expect(await store.history(root!)).toMatchObject([{ version: root!.version }]);
    expect((await cache.fetchPackage(root!.lock)).files).toEqual(packageWith('root'));
    const next = await publish(store, '.', 'next');
    expect(await summary(store)).toEqual(['. main -1 Published', '. next 1 Published']);
    expect((await cache.fetchPackage(next.lock)).files).toEqual(packageWith('next'));
    expect(git(remote, 'tag')).toBe(top ? `${top}/v1` : 'v1');
    expect(await outcome(draft(store, 'below', 'next'))).toBe('nested-package');
  });

  it('keeps packages with odd names editable, as far as git can name them', async () => {
    const remote = bareRepository();
    const files = filesFromTexts({ 'Ünï_v1.2/Kptfile': KPTFILE, 'two words/Kptfile': KPTFILE });
    pushFolder(remote, '', files);
    const store = storeOn(remote);
    expect(await publish(store, 'Ünï_v1.2', 'next')).toMatchObject({ revision: 1, workspace: 'next' });
    expect((await store.readFiles({ package: 'two words', workspace: 'main' })).size).toBe(1);
    expect(await outcome(draft(store, 'two words', 'next'))).toBe('bad-name');
  });

  it("shows others' pushes after a refresh, with who last changed each package on the branch", async () => {
    const remote = bareRepository();
    const work = scratchFolder();
    pushFolder(remote, 'web', packageWith('one'));
    const store = storeOn(remote);
    const [before] = await store.list();
    const listener = vi.fn();
    store.watch(listener);
    pushFolder(remote, 'web', packageWith('two'));
    git(work, 'clone', '--quiet', remote, '.');
    git(work, 'commit', '--amend', '--no-edit', '--author=Web team <web@example.com>');
    git(work, 'push', '--force');
    pushFolder(remote, 'db', packageWith('db'));
    expect(await store.list()).toEqual([before]);

    await store.refresh();
    expect(listener).toHaveBeenCalledTimes(1);
    for (const replica of [store, storeOn(remote)]) {
      expect((await replica.list()).map((it) => it.updatedBy.name)).toEqual(['Tester', 'Web team']);
    }
    expect(await store.readFiles(before!, before!.version)).toEqual(packageWith('one'));
    expect(await outcome(store.readFiles(before!, git(remote, 'rev-parse', 'main:db')))).toBe('no-such-version');
  });

  it('names the branches that exist when the registered one does not', async () => {
    const remote = bareRepository();
    await draft(storeOn(remote), 'web', 'first');
    const store = newCache().openStore({ url: remote, branch: 'master', directory: '' });
    await expect(store.list()).rejects.toMatchObject({ code: 'missing-branch', details: { branches: ['main'] } });
    git(remote, 'branch', '--move', 'main', 'master');
    expect(await summary(store)).toEqual(['web first 0 Draft']);
  });
});
