import { renameSync } from 'node:fs';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import { expect, test } from './support/fixtures';

const web = filesFromTexts({ Kptfile: 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n' });

test('registers a first repository, after two mistakes, and unregisters it', async ({ page }) => {
  const remote = bareRepository();
  pushFolder(remote, 'apps/web', web);
  pushFolder(remote, 'elsewhere/web', web);
  await page.goto('/');
  await page.getByRole('link', { name: 'Register a repository' }).click();
  const form = page.getByRole('dialog');
  const register = form.getByRole('button', { name: 'Register' });

  await form.getByLabel('Address').fill(`${remote}/Missing.git`);
  await expect(form.getByLabel('Name')).toHaveValue('missing');
  await form.getByLabel('Name').fill('sites');
  await form.getByLabel('Branch').fill('release');
  await form.getByLabel('Directory').fill('apps');
  await form.getByLabel('Deployment repository').check();
  await register.click();
  await expect(form.getByRole('alert')).toContainText('Missing.git');

  await form.getByLabel('Address').fill(remote);
  await register.click();
  await expect(form.getByRole('alert')).toContainText('release');
  await expect(form.getByLabel('Name')).toHaveValue('sites');

  await form.getByLabel('Branch').clear();
  await register.click();
  await expect(page.getByText('Registered sites, with 1 package.')).toBeVisible();
  await expect(page.getByRole('row', { name: /sites/ })).toContainText(/Deployment.*main.*apps.*Ready/);

  const refs = git(remote, 'for-each-ref');
  await page.getByRole('button', { name: 'Unregister sites' }).click();
  await form.getByRole('button', { name: 'Unregister' }).click();
  await expect(page.getByRole('heading', { name: 'Start with a git repository' })).toBeVisible();
  expect(git(remote, 'for-each-ref')).toBe(refs);
});

test('a broken repository marks only its own row, and recovers', async ({ page, api }) => {
  const remote = await api.register('blueprints');
  await api.register('sites');
  await page.goto('/repositories');
  const row = page.getByRole('row', { name: /blueprints/ });

  renameSync(remote, `${remote}.away`);
  await page.getByRole('button', { name: 'Refresh blueprints' }).click();
  await expect(row).toContainText('Failing');
  await expect(row).toContainText(
    (await api.call('GET /repositories/:name', { params: { name: 'blueprints' } })).error!,
  );
  await expect(page.getByRole('row', { name: /sites/ })).toContainText('Ready');

  renameSync(`${remote}.away`, remote);
  await page.getByRole('button', { name: 'Refresh blueprints' }).click();
  await expect(row).toContainText('Ready');

  await page.getByRole('searchbox').fill('SITES');
  await expect(row).toBeHidden();
  await expect(page).toHaveURL(/q=SITES/);
});

test("someone else's push appears without a reload, also across a lost connection", async ({ page, api, server }) => {
  const remote = await api.register('blueprints');
  await page.goto('/packages');
  await expect(page.getByRole('heading', { name: 'No packages yet' })).toBeVisible();
  pushFolder(remote, 'web', web, 'web/v1');
  const row = page.getByRole('row', { name: /web/ });
  await expect(row).toContainText('v1');

  await server.stop();
  await expect(page.getByText('Reconnecting…')).toBeVisible();
  await expect(row).toBeVisible();
  pushFolder(remote, 'web', web, 'web/v2');
  await server.restart();
  await expect(row).toContainText('v2');
  await expect(page.getByText('Reconnecting…')).toBeHidden();
});

test.describe('with the demo', () => {
  test.use({ demo: true });

  test('the inbox leads to the work, and the demo can be removed', async ({ page }) => {
    await page.goto('/');
    await page.getByRole('region', { name: 'Proposals to review' }).getByRole('link').first().click();
    await expect(page.getByRole('region', { name: 'Diff' })).toBeVisible();
    await page.goBack();
    await page.getByRole('region', { name: 'Upgrades available' }).getByRole('link').first().click();
    await expect(page.getByRole('dialog', { name: /^Upgrade/ })).toBeVisible();
    await page.goBack();

    await page.getByRole('button', { name: 'Remove demo' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Remove demo' }).click();
    await expect(page.getByRole('heading', { name: 'Start with a git repository' })).toBeVisible();
    await expect(page.getByText('This is a demo.')).toBeHidden();
  });
});
