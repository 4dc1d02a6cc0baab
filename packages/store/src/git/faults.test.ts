import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { draft, move, outcome, packageWith, propose, publish, summary } from '../testing/actions';
import { allRefs, newCache, storeOn, writeScript } from '../testing/caches.test.support';

function filesBelow(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
}

function overwrite(path: string, content: Buffer | string = 'garbage'): void {
  rmSync(path);
  writeFileSync(path, content);
}

const DAMAGE: Record<string, (clone: string) => void> = {
  'is deleted': (clone) => rmSync(join(clone, '..'), { recursive: true, force: true }),
  'loses its objects': (clone) => filesBelow(join(clone, 'objects')).map((path) => rmSync(path)),
  'has corrupt objects': (clone) => filesBelow(join(clone, 'objects')).map((it) => overwrite(it)),
  'has corrupt refs': (clone) =>
    [join(clone, 'packed-refs'), ...filesBelow(join(clone, 'refs'))].filter(existsSync).map((it) => overwrite(it)),
  'has a corrupt configuration': (clone) => writeFileSync(join(clone, 'config'), '[[['),
  'holds stale locks': (clone) =>
    ['packed-refs', 'refs/heads/main', 'HEAD'].map((name) => writeFileSync(join(clone, `${name}.lock`), '')),
};

describe.each(Object.entries(DAMAGE))('a cache that %s', (_name, damage) => {
  it.each(['while running', 'between runs'])('heals %s', async (when) => {
    const [remote, folder] = [bareRepository(), scratchFolder()];
    pushFolder(remote, 'web', packageWith('first'), 'web/v1');
    let store = storeOn(remote, newCache({}, folder));
    const proposed = await propose(store, 'web', 'second');
    const clone = join(folder, readdirSync(folder)[0]!);
    const hurt = () => {
      damage(clone);
      if (when === 'between runs') store = storeOn(remote, newCache({}, folder));
    };

    hurt();
    expect(await store.readFiles({ package: 'web', workspace: 'v1' })).toEqual(packageWith('first'));
    hurt();
    expect(await move(store, proposed, 'Published')).toMatchObject({ revision: 2 });
    hurt();
    pushFolder(remote, 'db', packageWith(''));
    await store.refresh();
    expect(await summary(store)).toEqual([
      'db main -1 Published',
      'web main -1 Published',
      'web second 2 Published',
      'web v1 1 Published',
    ]);
  });
});

describe('damage that git does not notice', () => {
  async function listingAfter(suffix: string, change: (bytes: Buffer) => Buffer | string) {
    const [remote, folder] = [bareRepository(), scratchFolder()];
    for (const name of ['db', 'web']) pushFolder(remote, name, packageWith(name), `${name}/v1`);
    const sound = await summary(storeOn(remote, newCache({}, folder)));
    const path = filesBelow(folder).find((it) => it.endsWith(suffix))!;
    overwrite(path, change(readFileSync(path)));
    const store = storeOn(remote, newCache({}, folder));
    await store.refresh();
    return { sound, now: await summary(store) };
  }

  it('heals when one bit turns a commit into a blob', async () => {
    const { sound, now } = await listingAfter('.pack', (bytes) => bytes.fill(bytes[12]! ^ 0x20, 12, 13));
    expect(now).toEqual(sound);
  });

  it('heals when one bit puts the refs out of order', async () => {
    const { sound, now } = await listingAfter('packed-refs', (bytes) => `${bytes}`.replace('refs/heads', 'sefs/heads'));
    expect(now).toEqual(sound);
  });
});

it('a write survives a cache that fails in the middle of the push', async () => {
  const [remote, folder, home] = [bareRepository(), scratchFolder(), scratchFolder()];
  pushFolder(remote, 'db', packageWith(''));
  // Just before the first push, the clone loses a file of the new commit, which git notices only while it packs.
  const blob = execFileSync('git', ['hash-object', '--stdin'], { input: 'first', encoding: 'utf8' }).trim();
  const damage = `mkdir ${home}/done 2>/dev/null && rm ${folder}/*/objects/${blob.slice(0, 2)}/${blob.slice(2)}`;
  const ssh = `case $2 in *receive-pack*) ${damage};; esac; exec sh -c "$2"`;
  const env = { GIT_SSH_COMMAND: writeScript(join(home, 'ssh'), ssh), GIT_SSH_VARIANT: 'simple' };
  await draft(storeOn(`git@127.0.0.1:${remote}`, newCache({ env }, folder)), 'web', 'first');
  expect(existsSync(join(home, 'done'))).toBe(true);
  expect(git(remote, 'show', 'drafts/web/first:web/notes.txt')).toBe('first');
});

it('a restart lists and reads from the cache while the remote is gone', async () => {
  const [remote, folder] = [bareRepository(), scratchFolder()];
  const published = await publish(storeOn(remote, newCache({}, folder)), 'web', 'first');
  rmSync(remote, { recursive: true });
  const store = storeOn(remote, newCache({}, folder));
  expect(await outcome(store.refresh())).toBe('repository-not-found');
  expect(await store.list()).toContainEqual(published);
  expect(await store.readFiles(published)).toEqual(packageWith('first'));
});

it('more repositories than processes all get their turn', async () => {
  const cache = newCache({ concurrency: 1, idleReaders: 1 });
  const stores = [1, 2, 3].map(() => storeOn(bareRepository(), cache));
  const published = await Promise.all(stores.map((store) => publish(store, 'web', 'first')));
  expect(published.map((it) => it.revision)).toEqual([1, 1, 1]);
  await cache.close();
  expect(await outcome(stores[0]!.refresh())).toBe('shutting-down');
});

describe('a push that the remote rejects', () => {
  it.each([
    ['pre-receive', 'echo "Authentication failed: main is protected"; exit 1'],
    ['update', '[ "$1" != refs/heads/main ] || { echo "Authentication failed: main is protected"; exit 1; }'],
  ])("by a %s hook gives the remote's words and changes nothing", async (hook, script) => {
    const remote = bareRepository();
    const store = storeOn(remote);
    const proposed = await propose(store, 'web', 'first');
    const before = allRefs(remote);
    writeScript(join(remote, 'hooks', hook), script);
    await expect(move(store, proposed, 'Published')).rejects.toMatchObject({
      code: 'push-rejected',
      message: expect.stringContaining('main is protected'),
    });
    expect(allRefs(remote)).toBe(before);
    expect(await store.list()).toEqual([proposed]);
    rmSync(join(remote, 'hooks', hook));
    expect(await move(store, proposed, 'Published')).toMatchObject({ revision: 1 });
  });

  it('because the branch is checked out says what to do', async () => {
    const checkout = scratchFolder();
    git(checkout, 'init', '--initial-branch=main');
    git(checkout, 'commit', '--allow-empty', '--message=Start');
    await expect(publish(storeOn(checkout), 'web', 'first')).rejects.toThrow(
      /Register a bare repository.*checked out/s,
    );
    expect(git(checkout, 'tag')).toBe('');
  });
});

it("works whatever the user's git settings and variables, and follows their insteadOf", async () => {
  const [remote, home] = [bareRepository(), scratchFolder()];
  for (const hook of ['pre-push', 'reference-transaction']) writeScript(join(home, 'hooks', hook), 'exit 1');
  const config = join(home, 'config');
  writeFileSync(
    config,
    `[url "${remote}"]\ninsteadOf = http://127.0.0.1:1/infra\n[core]\nhooksPath = ${home}/hooks\nautocrlf = true
[commit]\ngpgSign = true\n[push]\ngpgSign = true\nfollowTags = true\n[fetch]\npruneTags = true\n[color]\nui = always
[log]\nshowSignature = true\n[i18n]\nlogOutputEncoding = UTF-16\n[clone]\ndefaultRemoteName = up\n[safe]\nbareRepository = explicit\n`,
  );
  // A local remote runs as the same user, so it would take the global hooks for its own.
  git(remote, 'config', 'core.hooksPath', 'hooks');
  pushFolder(remote, 'db', packageWith(''));
  const wrong = join(home, 'wrong');
  const env = {
    GIT_CONFIG_GLOBAL: config,
    GIT_DIR: wrong,
    GIT_OBJECT_DIRECTORY: wrong,
    GIT_NAMESPACE: 'x',
    LANGUAGE: 'de',
  };
  const store = storeOn('http://127.0.0.1:1/infra', newCache({ env }));
  const published = await publish(store, 'web', 'first', packageWith('a\r\nb\n'));
  expect(git(remote, 'show', 'web/v1:web/notes.txt')).toBe('a\r\nb');
  expect(await store.history(published)).toHaveLength(3);
});

it('says that git is not installed, and refuses bad addresses only when the store is used', async () => {
  const cache = newCache({ env: { PATH: scratchFolder() } });
  expect(await outcome(storeOn(bareRepository(), cache).list())).toBe('git-not-installed');
  expect(await outcome(draft(storeOn('ext::true'), 'web', 'first'))).toBe('bad-address');
});
