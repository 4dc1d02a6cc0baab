import type { Page } from '@playwright/test';
import { git, type HostDouble, hasProgram, pushEdit, startGitHubDouble } from '@veranda/testing';
import { SHOP } from '../support/gitops';
import { configFor, registerProtected } from '../support/hosted';
import { audit } from './support/audit';
import { Console } from './support/console';
import { test as base, expect } from './support/fixtures';

const test = base.extend<{ host: HostDouble }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  host: async ({}, use) => {
    const host = await startGitHubDouble();
    await use(host);
    await host.stop();
  },
  config: ({ host }, use) => use(configFor(host)),
});

test.skip(!hasProgram('kustomize'), 'It needs kustomize.');

const BASE = 'apps/catalog/base/deployment.yaml';
const FILES = Object.fromEntries(Object.entries(SHOP).filter(([path]) => path.startsWith('apps/catalog/')));
const IMAGE = /image: (\S+)/.exec(SHOP[BASE] ?? '')?.[1] ?? '';
const imageAt = (tag: string) => IMAGE.replace(/:[^:]*$/, `:${tag}`);
const notice = (page: Page, text: string | RegExp) => page.getByRole('status').filter({ hasText: text });

test('an edit goes through a pull request, a reject and a review on the host to the branch', async ({
  page,
  api,
  host,
}) => {
  const remote = await registerProtected(api, host, 'shop', FILES, { reviews: 1, statuses: ['veranda/checks'] });
  const user = new Console(page);
  await page.goto('/repositories');
  await page.getByRole('button', { name: 'Publishing to shop' }).click();
  await expect(page.getByRole('dialog')).toContainText('by pull request, on GitHub');
  await audit(page, 'Publishing');
  await user.confirm('Cancel');

  await page.getByRole('link', { name: 'shop', exact: true }).click();
  await page.getByRole('button', { name: 'New draft' }).click();
  await user.confirm('Create draft');
  await user.replace(BASE, IMAGE, imageAt('first'));
  await user.save();
  await user.propose();
  await expect(page.getByRole('link', { name: 'Pull request 1' })).toHaveAttribute('href', /\/pull\/1$/);

  await user.act('Reject');
  await page.getByLabel('Reason').fill('The wrong tag');
  await user.confirm('Reject');
  await user.replace(BASE, ':first', ':second');
  await user.save();
  await user.propose();
  await user.act('Approve');
  await page.getByRole('dialog').getByRole('button', { name: 'Approve and merge' }).dblclick();
  await expect(notice(page, 'Approved by Tester')).toContainText('1 approving review');
  await audit(page, 'A pull request that waits');

  pushEdit(remote.folder, 'apps/catalog/base/service.yaml', 'kind: Service', '# Pushed meanwhile\nkind: Service');
  await remote.approve(1);
  await expect(notice(page, 'Approved by Tester')).toContainText('its checks');
  await page.getByRole('button', { name: 'Bring up to date' }).click();
  await expect(page.getByRole('button', { name: 'Propose', exact: true })).toBeEnabled();
  await user.propose();
  await user.act('Approve');
  await user.confirm('Approve and merge');
  await expect(page.getByText('Published by Tester')).toBeVisible();

  expect(await remote.pullRequests()).toMatchObject([{ state: 'merged' }]);
  expect(git(remote.folder, 'show', `main:${BASE}`)).toBe(SHOP[BASE]?.replace(IMAGE, imageAt('second')).trimEnd());
  expect(git(remote.folder, 'show', 'main:apps/catalog/base/service.yaml')).toContain('Pushed meanwhile');
  await expect.poll(() => git(remote.folder, 'branch', '--format=%(refname:short)')).toBe('main');
});

test("a bot's pull request that conflicts is resolved in the workbench, and merged", async ({ page, api, host }) => {
  const remote = await registerProtected(api, host, 'shop', FILES);
  const theirs = await remote.commit('bump', { [BASE]: (SHOP[BASE] ?? '').replace(IMAGE, imageAt('bumped')) });
  await remote.openPullRequest('bump', 'main', 'Update <b>catalog</b>');
  pushEdit(remote.folder, BASE, IMAGE, imageAt('hotfix'));
  const user = new Console(page);
  await page.goto('/');
  const row = page.getByRole('region', { name: 'Other pull requests' }).getByRole('link');
  await expect(row).toContainText('Update <b>catalog</b>');
  await expect(row).toContainText('main has changed the same files');
  await row.click();
  await audit(page, "Someone else's pull request");

  await page.getByRole('button', { name: 'Bring up to date' }).click();
  await page.getByRole('button', { name: /^Keep/ }).first().click();
  await expect(page.getByRole('button', { name: 'Push to its branch' })).toBeEnabled();
  expect(remote.tip('bump')).toBe(theirs);
  await user.act('Push to its branch');
  await user.confirm('Push');
  expect(git(remote.folder, 'rev-parse', 'bump^1', 'bump^2').split('\n')).toEqual([theirs, remote.tip('main')]);

  await user.act('Approve');
  await user.confirm('Approve and merge');
  await expect(page.getByText('Published', { exact: true })).toBeVisible();
  expect(git(remote.folder, 'show', `main:${BASE}`)).toContain(imageAt('bumped'));
});
