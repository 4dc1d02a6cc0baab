import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import { expect, it, vi } from 'vitest';
import { draft, move, outcome, packageWith, propose, publish, summary, writeTo } from '../testing/actions';
import { storeOn, writeScript } from '../testing/caches.test.support';

const NAMES = Array.from({ length: 20 }, (_, at) => `sites/eu-${at % 2}/site-${at}`);

async function busyRemote(hook = '') {
  const remote = bareRepository();
  const store = storeOn(remote);
  await publish(store, 'web', 'first');
  writeScript(join(remote, 'hooks/pre-receive'), `echo >> pushes; ${hook}`);
  return { remote, store, pushes: () => readFileSync(join(remote, 'pushes'), 'utf8').length };
}

it('makes one push of each step that many packages take together', async () => {
  const { remote, store, pushes } = await busyRemote();
  const published = await Promise.all(NAMES.map((name) => publish(store, name, 'first', packageWith(name))));
  expect(pushes()).toBe(3);
  expect(published.map((it) => [it.package, it.revision])).toEqual(NAMES.map((name) => [name, 1]));
  const line = git(remote, 'rev-list', '--first-parent', 'main').split('\n');
  for (const { package: name, version } of published) {
    expect(git(remote, 'show', `main:${name}/notes.txt`)).toBe(name);
    expect(line).toContain(version);
  }
  expect(await storeOn(remote).list()).toEqual(await store.list());
  expect((await store.history(published[7]!)).map(({ action }) => action)).toEqual(['approved', 'proposed', 'created']);
});

it('makes one push of writes that arrive one in each turn of the event loop', async () => {
  const { store, pushes } = await busyRemote();
  const drafts = await Promise.all(NAMES.slice(0, 6).map((name) => draft(store, name, 'first')));
  const saves = [];
  for (const it of drafts) {
    saves.push(store.save({ ...writeTo(it), files: packageWith('saved') }));
    await setImmediate();
  }
  await Promise.all(saves);
  expect(pushes()).toBe(2);
});

it('starts the branch of an empty remote once', async () => {
  const remote = bareRepository();
  const store = storeOn(remote);
  await Promise.all(NAMES.map((name) => draft(store, name, 'first')));
  expect(git(remote, 'log', '--format=%s', 'main')).toBe('Start main');
  expect(await summary(store)).toHaveLength(NAMES.length);
});

it('orders writes that concern each other, and fails only those that break a rule', async () => {
  const { store } = await busyRemote();
  const write = writeTo(await draft(store, 'web', 'next'));
  const outcomes = await Promise.all(
    [
      store.save({ ...write, files: packageWith('one') }),
      store.save({ ...write, files: packageWith('two') }),
      ...['apps/db', 'apps', 'apps/cache', 'apps/db'].map((name) => draft(store, name, 'first')),
    ].map(outcome),
  );
  expect(outcomes).toEqual(['done', 'stale-version', 'done', 'nested-package', 'done', 'package-exists']);
});

it('fails only the write that a hook refuses, and leaves its files off the branch', async () => {
  const { remote, store } = await busyRemote('! grep -q "tags/.*/site-7/"');
  const proposals = await Promise.all(NAMES.map((name) => propose(store, name, 'first')));
  const outcomes = await Promise.all(proposals.map((it) => outcome(move(store, it, 'Published'))));
  expect(outcomes).toEqual(NAMES.map((name) => (name.endsWith('site-7') ? 'push-rejected' : 'done')));
  const onBranch = git(remote, 'ls-tree', '-r', '--name-only', 'main', 'sites');
  expect(NAMES.filter((name) => !onBranch.includes(`${name}/Kptfile`))).toEqual(['sites/eu-1/site-7']);
});

it('fails only the write whose lease a rival took', async () => {
  const { remote, store } = await busyRemote();
  const drafts = await Promise.all(NAMES.map((name) => draft(store, name, 'first')));
  const holdFirst = 'mkdir held 2>/dev/null || exit 0; for i in $(seq 600); do [ -e go ] && exit 0; sleep 0.05; done';
  writeScript(join(remote, 'hooks/pre-receive'), holdFirst);
  const saves = Promise.all(drafts.map((it) => outcome(store.save({ ...writeTo(it), files: packageWith('ours') }))));
  await vi.waitUntil(() => existsSync(join(remote, 'held')), { timeout: 30_000 });
  await storeOn(remote).save({ ...writeTo(drafts[3]!), files: packageWith('theirs') });
  writeScript(join(remote, 'go'), '');
  expect(await saves).toEqual(NAMES.map((_, at) => (at === 3 ? 'stale-version' : 'done')));
  expect(git(remote, 'show', `drafts/${NAMES[3]}/first:${NAMES[3]}/notes.txt`)).toBe('theirs');
});

it('places a draft on a branch that has been rewritten', async () => {
  const { remote, store } = await busyRemote();
  const first = git(remote, 'rev-parse', 'main');
  pushFolder(remote, 'web', packageWith('by hand'));
  await store.refresh();
  const next = await draft(store, 'web', 'next');
  expect((await store.baseline(next)).began).toEqual(packageWith('by hand'));
  git(remote, 'update-ref', 'refs/heads/main', first);
  pushFolder(remote, 'db', packageWith(''));
  await store.refresh();
  const purged = { began: packageWith('by hand'), current: packageWith('first'), stale: true };
  expect(await store.baseline(next)).toMatchObject(purged);
});
