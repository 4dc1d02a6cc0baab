import { GitCache } from '@veranda/store';
import { bareRepository, scratchFolder } from '@veranda/testing';
import { connectionSchema } from '@veranda/workflow';
import { expect, it, onTestFinished } from 'vitest';
import { repositoryObject } from '../store/objects';
import { SharedGit } from './shared-git';

const ADDRESS = 'https://git.example.com/team/sites.git';

function open(url = bareRepository()): SharedGit {
  const git = new GitCache(scratchFolder());
  const shared = new SharedGit(
    connectionSchema.parse({ name: 'mgmt', context: 'mgmt', prefix: 'mgmt-' }),
    git.openControl({ url, branch: 'record' }),
  );
  onTestFinished(() => shared.record().then(() => git.close()));
  return shared;
}

const inPorch = (repo: string, directory = '/') =>
  repositoryObject.parse({ metadata: { name: 'sites' }, spec: { git: { repo, directory } } });

const reason = (shared: SharedGit, url: string, directory = '', name = 'own', labels = {}) =>
  shared.readOnlyReason({ name, url, directory, branch: 'x', deployment: true, description: '', labels });

it('knows an address in all its spellings, and a folder by any that overlaps it', () => {
  const shared = open();
  const isShared = (porch: string, own: string, folders = ['/', '']) => {
    shared.adopt([inPorch(porch, folders[0])]);
    return reason(shared, own, folders[1]) !== undefined;
  };
  const spellings = [
    'https://git.example.com/team/sites',
    'http://GIT.example.com:80/Team/Sites.git/',
    'https://robot:made-up@git.example.com/team/sites.git',
    'git@git.example.com:team/sites.git',
    'ssh://git@git.example.com:2222/team/sites',
  ];
  expect(spellings.filter((it) => !isShared(it, ADDRESS) || !isShared(ADDRESS, it))).toEqual([]);
  expect(isShared('http://git.example.com:3000/team/sites', 'git@git.example.com:team/sites')).toBe(true);
  const others = [`${ADDRESS}-two`, 'https://git.example.com/fork/sites', '/team/sites'];
  expect(others.filter((it) => isShared(it, ADDRESS))).toEqual([]);

  const folders = ['', 'a', 'a/b', 'a/b/c', 'a/bc', 'b'];
  expect(folders.filter((it) => isShared(ADDRESS, ADDRESS, ['/a/b/', it]))).toEqual(['', 'a', 'a/b', 'a/b/c']);
  expect(reason(shared, ADDRESS, 'a')).toContain('Make the change in mgmt-sites, or register only the folders outside');
  expect(reason(shared, ADDRESS, 'a/b', 'mgmt-sites')).toContain("Unregister mgmt-sites to work in Porch's repository");
});

it.each(['http://gitea.gitea.svc:3000/team/sites.git', 'https://git.example.com:3000/team/sites'])(
  'takes %s for the same repository, unless someone says that it is a copy',
  (porch) => {
    const shared = open();
    const copy = { 'veranda.dev/copy': 'true' };
    shared.adopt([inPorch(porch)]);
    expect(reason(shared, ADDRESS)).toContain('give own the label veranda.dev/copy');
    expect(reason(shared, ADDRESS, '', 'own', copy)).toBeUndefined();
    expect(reason(shared, porch, '', 'own', copy)).toContain('own is read-only');
  },
);

it('tells another replica what it last saw, until the cluster answers that one', async () => {
  const url = bareRepository();
  const first = open(url);
  first.adopt([inPorch(ADDRESS)]);
  await first.record();
  const second = open(url);
  await second.load();
  expect(reason(second, ADDRESS)).toContain('own is read-only');
  // Writes still wait for the cluster, which may have gained a repository since.
  expect(second.isKnown).toBe(false);
  second.adopt([]);
  expect(reason(second, ADDRESS)).toBeUndefined();
});
