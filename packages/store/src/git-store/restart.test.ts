import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import type { GitCacheOptions } from '../git-cache';
import { draft, move, outcome, packageWith, propose, publish, summary } from '../testing/actions';
import { newCache, storeOn } from '../testing/caches.test.support';

const WITHOUT_GIT = { env: { PATH: '/nowhere' } };

/** A cache that a server has left behind, with every kind of revision in it. */
async function stopped() {
  const [remote, folder] = [bareRepository(), scratchFolder()];
  pushFolder(remote, 'apps/web', packageWith('first'), 'apps/web/v1');
  pushFolder(remote, 'untagged', packageWith(''));
  pushFolder(remote, 'overlay', filesFromTexts({ 'kustomization.yaml': 'resources: []\n' }));
  const start = (options: GitCacheOptions = {}, directory = '') =>
    storeOn(remote, newCache({ build: 'one', ...options }, folder), directory);
  const store = start();
  const proposal = await propose(store, 'apps/web', 'second');
  const listed = await store.list();
  await store.close();
  const clone = join(folder, readdirSync(folder)[0]!);
  const saved = readdirSync(clone).flatMap((name) => (name.startsWith('veranda-') ? join(clone, name) : []));
  return { remote, start, proposal, listed, clone, saved };
}

describe('after a restart', () => {
  it('lists the same revisions without git, unless another build or directory asks', async () => {
    const { start, listed } = await stopped();
    expect(listed.map((it) => it.package)).toEqual(['.', 'apps/web', 'apps/web', 'apps/web', 'untagged']);
    expect(await start(WITHOUT_GIT).list()).toEqual(listed);
    expect(await outcome(start({ ...WITHOUT_GIT, build: 'two' }).list())).toBe('git-not-installed');
    expect(await start({ build: 'two' }).list()).toEqual(listed);
    expect((await start({}, 'apps').list()).map((it) => it.package)).toEqual(['web', 'web', 'web']);
  });

  it('lists the same whatever has befallen the saved files', async () => {
    const { start, listed, saved } = await stopped();
    expect(saved).toHaveLength(2);
    const sound = saved.map((file) => readFileSync(file, 'utf8'));
    const damages = [
      (file: string) => rmSync(file),
      (file: string) => writeFileSync(file, ''),
      (file: string, text: string) => writeFileSync(file, text.slice(0, -1)),
      (file: string, text: string) => writeFileSync(file, text.replaceAll('second', 'sekond')),
      (file: string, text: string) => writeFileSync(file, sound.find((other) => other !== text)!),
    ];
    for (const damage of damages) {
      for (const [at, file] of saved.entries()) damage(file, sound[at]!);
      expect(await start().list()).toEqual(listed);
    }
  });

  it('works on if they cannot be read or written', async () => {
    const { start, proposal, saved } = await stopped();
    for (const file of saved) {
      rmSync(file);
      mkdirSync(file);
    }
    const store = start();
    await move(store, proposal, 'Published');
    await store.close();
    expect(await summary(start())).toContain('apps/web second 2 Published');
  });

  it('shows what was written just before a crash', async () => {
    const { start, proposal } = await stopped();
    const killed = start();
    await move(killed, proposal, 'Published');
    await draft(killed, 'db', 'first');
    expect(await start().list()).toEqual(await killed.list());
  });

  it('bases no write on what others have changed meanwhile', async () => {
    const { remote, start, proposal, listed } = await stopped();
    const other = storeOn(remote);
    await publish(other, 'apps/web', 'rival');
    git(remote, 'tag', '--delete', 'apps/web/v1');
    const store = start();
    expect(await store.list()).toEqual(listed);
    expect(await outcome(move(store, proposal, 'Published'))).toBe('stale-draft');
    expect(await store.list()).toEqual(await storeOn(remote).list());
  });

  it('heals a clone that has lost its objects', async () => {
    const { start, proposal, clone } = await stopped();
    rmSync(join(clone, 'objects'), { recursive: true });
    const store = start();
    expect(await store.readFiles(proposal)).toEqual(packageWith('second'));
    expect(await move(store, proposal, 'Published')).toMatchObject({ revision: 2 });
  });
});
