import { execFileSync } from 'node:child_process';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { newCache } from '../testing/caches.test.support';
import { FolderTags } from './folder-tags';
import { isLowerVersion, isReleaseTag } from './tag-names';

describe('the tags of a folder', () => {
  const folders = ['bucket', 'redis-bucket', 'gke', 'gke/cluster', 'gke-autopilot', 'anthos', 'anthos/gke', 'sql'];
  const inCatalog = ['catalog', ...[...folders, 'sql/auth-proxy', 'landing-zone'].map((name) => `catalog/${name}`)];
  const tagsOf = (tags: string[], directory: string, locked?: string): Promise<string[]> =>
    new FolderTags(tags, async () => inCatalog).of(directory, locked);
  const tags = [
    'bucket-blueprint-v0.4.5',
    'redis-bucket-blueprint-v0.3.4',
    'gke-blueprint-v0.4.0',
    'gke-stable',
    'gke-autopilot-blueprint-v0.1.2',
    'cloud-sql-auth-proxy-blueprint-v0.2.0',
    'landing-zone-lite-blueprint-v0.5.2',
    'catalog/removed/v1',
  ];

  it.each([
    ['bucket', ['bucket-blueprint-v0.4.5']],
    ['redis-bucket', ['redis-bucket-blueprint-v0.3.4']],
    ['gke', ['gke-blueprint-v0.4.0', 'gke-stable']],
    ['gke/cluster', ['gke-blueprint-v0.4.0', 'gke-stable']],
    ['gke-autopilot', ['gke-autopilot-blueprint-v0.1.2']],
    ['anthos/gke', []],
    ['sql/auth-proxy', ['cloud-sql-auth-proxy-blueprint-v0.2.0']],
    ['landing-zone', []],
  ])('%s has its own and no other package’s', async (name, expected) => {
    expect(await tagsOf(tags, `catalog/${name}`)).toEqual(expected);
  });

  it.each(['bucket@1.2.0', 'bucket_v2', 'bucket/v1.0.0', 'catalog-bucket-1.0', 'release-2.1', 'v3', 'acme-v1.0'])(
    'takes %s',
    async (tag) => expect(await tagsOf([tag], 'catalog/bucket')).toEqual([tag]),
  );

  it('keeps to a spelling that the clone has taken, unless that names another package', async () => {
    const all = ['acme-v1.0', 'acme-v1.1', 'gke-v1.0'];
    expect(await tagsOf(all, 'catalog/bucket', 'acme-v1.0')).toEqual(['acme-v1.0', 'acme-v1.1']);
    expect(await tagsOf(all, 'catalog/bucket', 'gke-v1.0')).toEqual([]);
  });
});

it('tells releases from other tags, and compares versions only within one numbering', () => {
  const names = ['web/v2', 'site-1-v2.0', 'v1.0.0+build7', 'release-2024-01-05', 'v2.0.0-rc.1', 'web/stable'];
  expect(names.map(isReleaseTag)).toEqual([true, true, true, true, false, false]);
  expect(isLowerVersion('web/v1.9.1', 'web/v1.10.0')).toBe(true);
  expect(isLowerVersion('web/v1', 'web/v3.0.0')).toBe(false);
});

it('orders versions by ancestry, and else by date', async () => {
  const repo = bareRepository();
  const commit = (tag: string, year: number, ...parents: string[]): string => {
    const tree = `${pushFolder(repo, 'web', filesFromTexts({ 'notes.txt': tag }))}^{tree}`;
    const args = ['-c', 'user.name=Web team', '-c', 'user.email=web@example.com', 'commit-tree', tree, '-m', tag];
    const env = { ...process.env, GIT_COMMITTER_DATE: `${year}-01-01T00:00:00Z` };
    const id = execFileSync('git', [...args, ...parents.flatMap((it) => ['-p', it])], { cwd: repo, env });
    git(repo, 'tag', tag, id.toString().trim());
    return id.toString().trim();
  };
  const first = commit('web/v9', 2020);
  const locked = commit('web/v3.0.0', 2023, first);
  commit('web/v1', 2001, locked);
  commit('web/v2', 2022, first);
  commit('web-v0.1', 2024, first);

  const versions = await newCache().listVersions({ repo, directory: 'web', ref: 'web/v3.0.0', commit: locked });
  expect(versions.map(({ ref, standing }) => `${ref} ${standing?.order}`)).toEqual([
    'web-v0.1 newer',
    'web/v1 newer',
    'web/v3.0.0 same',
    'web/v2 older',
    'web/v9 older',
    'main newer',
  ]);
});
