import type { Page } from '@playwright/test';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

/** Opens a dialog or a menu, audits it, and closes it. */
async function auditPopup(page: Page, button: string, role: 'dialog' | 'menu' = 'dialog') {
  await page.getByRole('button', { name: button, exact: true }).click();
  await expect(page.getByRole(role)).toHaveCSS('opacity', '1');
  await audit(page, `${button} ${role}`);
  await page.keyboard.press('Escape');
  await expect(page.getByRole(role)).toBeHidden();
}

test.describe('on the demo', () => {
  test.use({ demo: true });

  test('the lists and their dialogs have no serious finding', async ({ page }) => {
    await page.goto('/');
    await expect(page.getByRole('region', { name: 'Proposals to review' })).toBeVisible();
    await audit(page, 'Inbox');
    await auditPopup(page, 'Keyboard shortcuts');
    for (const [list, dialog] of [
      ['Repositories', 'Register repository'],
      ['Revisions', undefined],
      ['Packages', 'New package'],
    ] as const) {
      await new Console(page).goTo(list);
      await expect(page.getByRole('table', { name: list })).toBeVisible();
      await audit(page, list);
      if (dialog) await auditPopup(page, dialog);
    }
    await page.getByRole('table').getByRole('link').first().click();
    await expect(page.getByRole('table', { name: 'Revisions' })).toBeVisible();
    await audit(page, 'Package');
    await auditPopup(page, 'Clone');
    await page.goto('/nowhere');
    await expect(page.getByRole('heading', { name: 'Page not found' })).toBeVisible();
    await audit(page, 'Not found');
  });

  test("a proposal's tabs and dialogs have no serious finding", async ({ page }) => {
    await page.goto('/');
    await page.getByRole('region', { name: 'Proposals to review' }).getByRole('link').first().click();
    await expect(page.getByRole('region', { name: 'Diff' })).toBeVisible();
    await audit(page, 'Changes');
    await auditPopup(page, 'Approve');
    await auditPopup(page, 'More actions', 'menu');
    await page.keyboard.press('t');
    await expect(page.locator('.line-insert').first()).toBeVisible();
    await audit(page, 'Text diff');
    for (const tab of ['Render', 'Files']) {
      await page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name: tab }).click();
      await expect(page).toHaveURL(new RegExp(`/${tab}`, 'i'));
      await audit(page, tab);
    }
  });

  test('an upgrade, its conflicts and the editor have no serious finding', async ({ page, api }) => {
    const { items } = await api.call('GET /inbox');
    const previews = items
      .filter(({ kind }) => kind === 'upgrade')
      .map(async ({ revision: { id, upstream } }) => {
        const request = { params: { id }, query: { to: upstream!.newer!.id } };
        return { id, ...(await api.call('GET /revisions/:id/upgrade', request)) };
      });
    const conflicting = (await Promise.all(previews)).find((preview) => preview.items.length > 0)!;
    await page.goto(`/revisions/${conflicting.id}/history?action=upgrade`);
    await expect(page.getByRole('dialog').getByRole('article').first()).toBeVisible();
    await audit(page, 'Upgrade');
    await page.getByRole('button', { name: 'Create upgrade draft' }).click();
    await expect(page.locator('.view-line').first()).toBeVisible();
    await audit(page, 'Conflicts');
    await page.goto(page.url().replace(/conflicts.*/, 'files?path=Kptfile'));
    await expect(page.locator('.view-line').first()).toBeVisible();
    await audit(page, 'Editor');
  });
});

test('the theme follows the system until it is chosen, and shortcuts are listed', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto('/');
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(22, 25, 28)');
  await page.getByRole('button', { name: 'Switch to the light theme' }).click();
  await page.reload();
  await expect(page.getByRole('button', { name: 'Switch to the dark theme' })).toBeVisible();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');

  await page.keyboard.type('gr');
  await expect(page.getByRole('heading', { name: 'Repositories' })).toBeVisible();
  await page.keyboard.press('?');
  await expect(page.getByRole('dialog')).toContainText('Register a repository');
});
