import { join } from 'node:path';
import { type Files, filesFromTexts, textOf, textsOf, withTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { afterEach, expect, it, vi } from 'vitest';
import { initBareRepository, localGitIdentity } from './index';
import { AUTHOR } from './testing/actions';
import { newCache } from './testing/caches.test.support';

const open = (url: string, branch = 'main') => newCache().openControl({ url, branch });
const count = (files: Files) => withTexts(files, [['count', String(Number(textOf(files.get('count')) ?? 0) + 1)]]);

afterEach(() => void vi.unstubAllEnvs());

it('creates its branch beside others, and commits only changes', async () => {
  const remote = bareRepository();
  pushFolder(remote, '', filesFromTexts({ other: '' }));
  const control = open(remote, 'veranda/settings');
  expect(await control.read()).toEqual(new Map());
  expect(await control.read()).toBe(await control.read());
  await control.update(AUTHOR, 'Count', count);
  expect(await control.read()).toBe(await control.read());
  await control.update(AUTHOR, 'Nothing', (files) => files);
  expect(git(remote, 'log', '--format=%s by %an', 'veranda/settings')).toBe('Count by Site team');
  expect(await control.update(AUTHOR, 'Clear', () => new Map())).toEqual(new Map());
  expect(git(remote, 'ls-tree', 'veranda/settings')).toBe('');
});

it('applies every change exactly once when replicas race, even equal ones', async () => {
  const remote = bareRepository();
  const replicas = [open(remote), open(remote), open(remote)];
  await Promise.all(replicas.flatMap((control) => [1, 2, 3, 4].map(() => control.update(AUTHOR, 'Count', count))));
  expect(git(remote, 'show', 'main:count')).toBe('12');
});

it('makes a change that would be none, or be refused, on the files that it last saw', async () => {
  const remote = bareRepository();
  const [control, other] = [open(remote), open(remote)];
  await control.update(AUTHOR, 'Count', count);
  await other.update(AUTHOR, 'Count', count);
  await control.update(AUTHOR, 'Reset', (files) => withTexts(files, [['count', '1']]));
  expect(git(remote, 'show', 'main:count')).toBe('1');
  await other.update(AUTHOR, 'Count from one', (files) => {
    if (textOf(files.get('count')) !== '1') throw new Error('Not one');
    return count(files);
  });
  expect(git(remote, 'show', 'main:count')).toBe('2');
});

it("tells watchers of another replica's change, but not of other branches", async () => {
  const remote = bareRepository();
  const control = open(remote);
  await control.read();
  const listener = vi.fn();
  control.watch(listener);
  await open(remote, 'comments').update(AUTHOR, 'Count', count);
  await control.refresh();
  expect(listener).not.toHaveBeenCalled();
  await open(remote).update(AUTHOR, 'Count', count);
  await control.refresh();
  expect(listener).toHaveBeenCalledTimes(1);
  expect(textsOf(await control.read())).toEqual({ count: '1' });
});

it('makes a bare repository once, and keeps it', async () => {
  const folder = join(scratchFolder(), 'data', 'control.git');
  await initBareRepository(folder);
  await open(folder).update(AUTHOR, 'Count', count);
  await initBareRepository(folder);
  expect(git(folder, 'show', 'HEAD:count')).toBe('1');
});

it("acts as the user's git identity, or else as their account", async () => {
  const config = join(scratchFolder(), 'config');
  for (const name of ['GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL', 'EMAIL', 'GIT_CONFIG_COUNT']) vi.stubEnv(name, undefined);
  vi.stubEnv('GIT_CONFIG_GLOBAL', config);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  const account = await localGitIdentity();
  expect(account.email).toBe(`${account.name}@localhost`);
  git('.', 'config', `--file=${config}`, 'user.name', AUTHOR.name);
  git('.', 'config', `--file=${config}`, 'user.email', AUTHOR.email);
  expect(await localGitIdentity()).toEqual(AUTHOR);
});
