import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type Files, filesFromTexts, type PackageFile } from '@veranda/krm';
import { bareRepository, git, hasProgram, pushFolder, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readFolder } from '../folder';
import { PACKAGE_LIMITS } from '../limits';
import {
  APPROVER,
  draft,
  move,
  outcome,
  packageWith,
  propose,
  publish,
  summary,
  unpublish,
  writeTo,
} from '../testing/actions';
import { newCache, storeOn } from '../testing/caches.test.support';
import { describePackageStore } from '../testing/contract';

describePackageStore('the git store', async () => storeOn(bareRepository()));

const onBranch = { package: 'web', workspace: 'main' };
const kptLines = (remote: string, ref: string) =>
  git(remote, 'log', '-1', '--format=%B', ref)
    .split(/[\n\r]/)
    .filter((line) => line.trim().startsWith('kpt:'));

describe('what the git store writes', () => {
  it("uses Porch's refs and annotations, which no message or name can forge", async () => {
    const remote = bareRepository();
    const store = storeOn(remote, newCache(), '/apps/');
    const created = await draft(store, 'web', 'ws1');
    expect(kptLines(remote, 'drafts/apps/web/ws1')).toEqual([
      'kpt:{"package":"apps/web","workspaceName":"ws1","revision":"0","task":{"type":"init","init":{}}}',
    ]);
    const proposed = await move(store, created, 'Proposed');
    const [tip, proposal] = [git(remote, 'rev-parse', 'main'), git(remote, 'rev-parse', 'proposed/apps/web/ws1')];
    const forged = 'kpt:{"package":"apps/web","workspaceName":"forged"}';
    const actor = { name: `A <b>\n${forged}`, email: APPROVER.email };
    const message = `${forged}\n  ${forged}\r${forged}`;
    const published = await store.changeLifecycle({ ...writeTo(proposed, actor), to: 'Published', message });

    expect(published.workspace).toBe('ws1');
    expect(kptLines(remote, 'apps/web/v1')).toEqual([
      'kpt:{"package":"apps/web","workspaceName":"ws1","revision":"1"}',
    ]);
    expect(git(remote, 'log', '-1', '--format=%P %ae', 'main')).toBe(`${tip} ${proposal} ${APPROVER.email}`);
    await move(store, published, 'DeletionProposed');
    expect(git(remote, 'for-each-ref', '--points-at=main', '--format=%(refname)').split('\n')).toEqual([
      'refs/heads/deletionProposed/apps/web/v1',
      'refs/heads/main',
      'refs/tags/apps/web/v1',
    ]);
    git(remote, 'fsck', '--strict');
  });

  it('keeps every byte, mode and name through each step, as seen from another replica', async () => {
    const remote = bareRepository();
    const store = storeOn(remote);
    const files: Files = new Map<string, PackageFile>([
      ...packageWith('\uFEFFa\r\nb'),
      ['logo.png', { content: Uint8Array.from({ length: 70_000 }, (_, at) => at % 251), mode: 'regular' }],
      ['bin/run.sh', { content: '#!/bin/sh\n', mode: 'executable' }],
      ['link', { content: '../outside', mode: 'symlink' }],
      ['vendor/lib', { content: 'a'.repeat(40), mode: 'submodule' }],
      ['"quoted" \'name\' /設定 é.yaml', { content: '', mode: 'regular' }],
      ['-rf :*', { content: 'done\ncommit refs/heads/main\n', mode: 'regular' }],
    ]);
    const saved = await store.save({ ...writeTo(await draft(store, 'web', 'first')), files });
    await move(store, await move(store, saved, 'Proposed'), 'Published');
    await unpublish(store, await publish(store, 'web', 'second'));
    const other = storeOn(remote);
    expect(await other.readFiles(saved)).toEqual(files);
    expect(await other.readFiles(onBranch)).toEqual(files);
  });

  it.skipIf(!hasProgram('kpt'))('publishes what the real kpt fetches, and reads the lock that kpt writes', async () => {
    const remote = bareRepository();
    const cache = newCache();
    await publish(storeOn(remote, cache), 'apps/web', 'first');
    await publish(storeOn(remote, cache), 'apps/web', 'second');
    const cwd = scratchFolder();
    const env = { ...process.env, KPT_CACHE_DIR: scratchFolder() };
    execFileSync('kpt', ['pkg', 'get', `file://${remote}/apps/web@v1`, 'web'], { cwd, env, stdio: 'pipe' });
    const fetched = readFolder(join(cwd, 'web'));
    expect(fetched.get('notes.txt')?.content).toBe('first');

    const lockText = String(fetched.get('Kptfile')?.content).split('upstreamLock:')[1]!;
    const lock = Object.fromEntries(
      [...lockText.matchAll(/^ {4}(\w+): (.*)$/gm)].map(([, key, value]) => [key, value]),
    );
    const ours = await cache.fetchPackage({ repo: lock.repo, directory: 'apps/web', ref: 'v1' });
    expect(ours).toEqual({ files: packageWith('first'), lock });
  });

  it('refuses packages past the limits, whether written here or pushed by others', async () => {
    const remote = bareRepository();
    const store = storeOn(remote);
    const sized = (count: number, bytes: number): Files => {
      const file = { content: new Uint8Array(bytes), mode: 'regular' } as const;
      return new Map([...packageWith(''), ...Array.from({ length: count }, (_, at) => [`f${at}`, file] as const)]);
    };
    const { fileBytes, files } = PACKAGE_LIMITS;
    expect(await outcome(draft(store, 'web', 'a', sized(1, fileBytes + 1)))).toBe('file-too-large');
    expect(await outcome(draft(store, 'web', 'a', sized(5, fileBytes)))).toBe('package-too-large');
    expect(await outcome(draft(store, 'web', 'a', sized(files, 0)))).toBe('too-many-files');
    pushFolder(remote, 'web', sized(1, fileBytes + 1));
    expect(await outcome(store.readFiles(onBranch))).toBe('file-too-large');
    expect(await outcome(draft(store, 'db', 'a'))).toBe('done');
  });

  it('never replaces a file or a folder that is no package', async () => {
    const remote = bareRepository();
    pushFolder(remote, '', filesFromTexts({ 'docs/guide.md': '', licence: '' }));
    const store = storeOn(remote);
    for (const name of ['docs', 'licence', 'licence/web']) {
      expect(await outcome(draft(store, name, 'first'))).toBe('path-occupied');
    }
    const proposed = await propose(store, 'docs/apps/web', 'first');
    pushFolder(remote, 'docs', filesFromTexts({ apps: 'a file now' }));
    expect(await outcome(move(store, proposed, 'Published'))).toBe('path-occupied');
  });
});

describe('deleting published revisions', () => {
  it('returns the branch to the revision before, then removes the package, and never reuses a number', async () => {
    const remote = bareRepository();
    const store = storeOn(remote);
    const first = await publish(store, 'web', 'first');
    await unpublish(store, await publish(store, 'web', 'second'));
    expect(await store.readFiles(onBranch)).toEqual(packageWith('first'));
    await move(store, (await store.list()).find((it) => it.onBranch)!, 'DeletionProposed');
    await unpublish(store, first);
    expect(git(remote, 'ls-tree', 'main')).toBe('');
    const other = storeOn(remote);
    await publish(other, 'web', 'again');
    expect(await summary(other)).toEqual(['web again 3 Published', 'web main -1 Published']);
  });

  it('leaves later changes on the branch alone, and remembers the number of a foreign tag', async () => {
    const remote = bareRepository();
    pushFolder(remote, 'web', packageWith('tagged'), 'web/v7');
    pushFolder(remote, 'web', packageWith('by hand'));
    const store = storeOn(remote);
    await unpublish(store, (await store.list()).find((it) => it.revision === 7)!);
    expect(await store.readFiles(onBranch)).toEqual(packageWith('by hand'));
    expect(await publish(store, 'web', 'next')).toMatchObject({ revision: 8 });
  });

  it("takes the branch's content away and keeps the tags", async () => {
    const store = storeOn(bareRepository());
    await publish(store, 'web', 'first');
    const pseudo = (await store.list()).find((it) => it.onBranch)!;
    await publish(store, 'db', 'first');
    await unpublish(store, pseudo);
    expect(await summary(store)).toEqual(['db first 1 Published', 'db main -1 Published', 'web first 1 Published']);
  });
});

describe('drafts that fall behind', () => {
  it('are stale after a push by hand, unless it holds what the draft does', async () => {
    const remote = bareRepository();
    const store = storeOn(remote);
    const proposed = await propose(store, 'web', 'first');
    pushFolder(remote, 'web', packageWith('by hand'));
    expect(await outcome(move(store, proposed, 'Published'))).toBe('stale-draft');
    expect(await store.baseline(proposed)).toMatchObject({ began: undefined, current: packageWith('by hand') });
    pushFolder(remote, 'web', packageWith('first'));
    expect(await outcome(move(store, proposed, 'Published'))).toBe('done');
  });

  it('cannot catch up with what was never on the branch', async () => {
    const store = storeOn(bareRepository());
    const [one, other] = [await draft(store, 'web', 'one'), await draft(store, 'db', 'other')];
    for (const caughtUpWith of ['', '--all', other.version]) {
      expect(await outcome(store.save({ ...writeTo(one), files: packageWith(''), caughtUpWith }))).toBe('stale-draft');
    }
  });
});
