import { renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { git, scratchFolder } from '@veranda/testing';
import { openShops } from '../support/fleet';
import { SITE_EDITS } from '../support/shop';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

/** For work on all sites of a large fleet, which a busy machine draws out. */
const patiently = { timeout: 180_000 };

const openTab = (page: Page, name: string) =>
  page
    .getByRole('navigation', { name: 'Fleet' })
    .getByRole('link', { name: new RegExp(`^${name}`) })
    .click();

const confirm = (page: Page, name: string) => new Console(page).confirm(name);

async function finishes(page: Page, title: string, sites: number) {
  const status = page.getByRole('region', { name: title }).getByRole('status');
  await expect(status).toHaveText(`${sites} of ${sites} done`, patiently);
}

test('20 sites with three distinct conflicts are upgraded in three decisions, and published', async ({ page, api }) => {
  const remote = await api.register('sites', { deployment: true });
  const names = Array.from({ length: 20 }, (_, at) => `site-${at}`);
  const editsOf = (at: number) => ({
    memory: at % 4 === 0,
    cache: at % 5 === 0,
    scaling: at % 10 === 1,
    port: at === 7,
  });
  await openShops(api, [{ repositories: [{ name: 'sites', packageNames: names }] }], (_site, at) =>
    (['memory', 'cache', 'scaling', 'port'] as const).flatMap((edit) => (editsOf(at)[edit] ? [SITE_EDITS[edit]] : [])),
  );

  await page.goto('/fleet');
  await page.getByRole('link', { name: 'Roll out to 20 sites' }).click();
  await confirm(page, 'Roll out to 20 sites');
  await finishes(page, 'Roll out shop v2 to 20 sites', 20);
  await page.getByRole('link', { name: 'Resolve conflicts' }).click();
  await expect(page.getByRole('heading', { name: '3 decisions' })).toBeVisible();
  await expect(page.getByText('for 11 conflicts at 10 sites')).toBeVisible();

  const conflict = page.getByRole('region', { name: 'Conflict', exact: true });
  await expect(conflict).toContainText('memory limit');
  await expect(page.getByText('The same at 5 sites')).toBeVisible();
  await conflict.getByRole('button', { name: 'Edit' }).click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText('1536Mi');
  await conflict.getByRole('button', { name: 'Use this result' }).click();
  await expect(conflict).toContainText('CACHE_TIME');
  await conflict.getByRole('button', { name: 'Take the blueprint' }).click();
  await expect(conflict).toContainText('maxReplicas');
  await conflict.getByRole('button', { name: 'Keep the sites’' }).click();
  await page.getByRole('button', { name: 'Apply to 10 sites' }).click();
  await finishes(page, 'Resolve 3 conflicts at 10 sites', 10);

  await page.getByRole('link', { name: 'Review the changes' }).click();
  const groups = page.getByRole('navigation', { name: 'Distinct changes' }).getByRole('button');
  const sizes = [2, 3, 4, 10];
  await expect(groups).toHaveText([/^site-0/, ...sizes.map((size) => new RegExp(`^${size} sites`))]);
  await page.getByRole('button', { name: 'Propose all 20' }).click();
  await confirm(page, 'Propose');
  await finishes(page, 'Propose 20 sites', 20);
  await page.getByRole('button', { name: 'Approve 1', exact: true }).click();
  await confirm(page, 'Approve');
  await finishes(page, 'Approve 1 site', 1);
  for (const size of sizes) {
    await expect(page.getByRole('heading', { name: `The same at ${size} sites` })).toBeVisible();
    await page.getByRole('button', { name: `Approve ${size}` }).click();
    await confirm(page, 'Approve');
    await finishes(page, `Approve ${size} sites`, size);
  }
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible();
  await openTab(page, 'Sites');
  await expect(page.getByRole('list', { name: 'Versions' })).toHaveText(/^shop v2Latest20 sites20 published$/);

  const checkout = scratchFolder();
  git(checkout, 'clone', '--quiet', remote, '.');
  expect(git(checkout, 'tag', '--list', '*/v2').split('\n')).toHaveLength(20);
  for (const [at, name] of names.entries()) {
    const { memory, scaling, port } = editsOf(at);
    const deployed = Object.values(textsOf(readFolder(join(checkout, name)))).join('');
    for (const line of [
      `namespace: ${name}\n`,
      'image: example.com/web:2.0',
      `memory: ${memory ? '1536Mi' : '512Mi'}`,
      'CACHE_TIME: 30s',
      `maxReplicas: ${scaling ? 12 : 6}`,
      port ? 'port: 8080' : 'port: 80\n',
    ])
      if (!deployed.includes(line)) throw new Error(`${name} lacks ${line}:\n${deployed}`);
  }
});

test.describe('with the demo', () => {
  test.use({ demo: true });

  test('a rollout goes to the canaries first, survives an outage, and is rolled back', async ({ page, server }) => {
    const remote = join(server.dataDir, 'demo', 'demo-stores.git');
    const row = (name: string) => page.getByRole('row').filter({ hasText: name });
    await page.goto('/fleet');
    await expect(row('berlin')).toContainText('1 edit');
    await audit(page, 'Fleet');

    await page.getByRole('combobox', { name: 'Filter by label' }).click();
    await page.getByRole('option', { name: 'ring=canary' }).click();
    await page.keyboard.press('Escape');
    await expect(page.getByText('3 of 30 sites')).toBeVisible();
    await page.getByRole('button', { name: 'Roll out', exact: true }).click();
    await expect(page.getByRole('dialog')).toContainText('austin, busan, porto');
    await audit(page, 'Roll out');
    await confirm(page, 'Roll out to 3 sites');
    await finishes(page, 'Roll out checkout v2 to 3 sites', 3);
    await page.getByRole('button', { name: 'Propose 3' }).click();
    await confirm(page, 'Propose');
    await page.getByRole('button', { name: 'Approve 3' }).click();
    renameSync(remote, `${remote}.away`);
    await confirm(page, 'Approve');
    await expect(page.getByText('0 of 3 done, 3 failed')).toBeVisible();
    await page.getByRole('link', { name: 'Approve 3 sites' }).click();
    await expect(row('porto')).toContainText('demo-stores.git');
    await audit(page, 'Jobs');
    renameSync(`${remote}.away`, remote);
    await page.getByRole('button', { name: 'Retry 3 failed' }).click();
    await expect(row('porto')).toContainText('Published as v2');

    await page.getByRole('button', { name: 'Clear filters' }).click();
    await page.keyboard.type('gf');
    await page.getByRole('link', { name: 'Roll out to 27 more' }).click();
    await confirm(page, 'Roll out to 27 sites');
    await finishes(page, 'Roll out checkout v2 to 27 sites', 27);
    await expect(row('bergen')).toContainText('1 open');
    await audit(page, 'Fleet in a rollout');
    await page.keyboard.type('gm');
    await expect(page.getByText('for 14 conflicts at 13 sites')).toBeVisible();
    await expect(page.locator('.view-line').first()).toBeVisible();
    await audit(page, 'Fleet conflicts');
    await page.keyboard.press('l');
    await page.reload();
    await expect(page.getByText('1 of 2 decided')).toBeVisible();
    await page.keyboard.press('l');
    await expect(page.getByText('2 of 2 decided')).toBeVisible();
    await page.keyboard.press('Shift+A');
    await finishes(page, 'Resolve 2 conflicts at 13 sites', 13);

    await openTab(page, 'Review');
    const groups = page.getByRole('navigation', { name: 'Distinct changes' }).getByRole('button');
    await expect(groups).toHaveText([/^jakarta/, /^lyon/, /^4 sites/, /^8 sites/, /^13 sites/]);
    await groups.nth(1).click();
    await expect(page.getByRole('region', { name: 'How this group differs' })).toContainText('checkout:5.2.0');
    await audit(page, 'Fleet review');

    await openTab(page, 'Sites');
    await row('austin').getByRole('checkbox').check();
    await page.getByRole('button', { name: 'Roll back 1' }).click();
    await audit(page, 'Roll back');
    await confirm(page, 'Roll back 1 site');
    await page.getByRole('button', { name: 'Approve 1' }).click();
    await confirm(page, 'Approve');
    await expect(row('austin')).toContainText('Published v3');
    expect(git(remote, 'diff', 'austin/v1', 'main', '--', 'austin')).toBe('');
  });
});
