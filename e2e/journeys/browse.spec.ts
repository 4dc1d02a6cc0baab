import { filesFromTexts } from '@veranda/krm';
import { bareRepository, pushFolder } from '@veranda/testing';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

function kptfile(name: string, description = 'A package') {
  return `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\ninfo:\n  description: '${description}'\n`;
}

function catalog(texts: Record<string, string>) {
  const remote = bareRepository();
  pushFolder(remote, 'apps', filesFromTexts(texts));
  return remote;
}

test('pages through a long list, searches it, and opens a row from the keyboard', async ({ page, api }) => {
  const names = Array.from({ length: 250 }, (_, index) => `site-${String(index).padStart(3, '0')}`);
  await api.register('catalog', {
    url: catalog(Object.fromEntries(names.map((name) => [`${name}/Kptfile`, kptfile(name)]))),
  });
  await api.register('empty');
  await page.goto('/packages');
  await expect(page.getByText('250 packages')).toBeVisible();

  await expect(async () => {
    await page.getByRole('row').last().scrollIntoViewIfNeeded({ timeout: 1000 });
    await expect(page.getByRole('link', { name: 'apps/site-249' })).toBeVisible({ timeout: 200 });
  }).toPass({ intervals: [0] });
  expect(await page.getByRole('row').count()).toBeLessThan(60);

  await page.keyboard.press('/');
  await page.keyboard.type('007');
  await expect(page.getByText('1 package', { exact: true })).toBeVisible();
  await page.reload();
  await expect(page.getByRole('searchbox')).toHaveValue('007');

  await page.getByRole('combobox', { name: 'Filter by repository' }).click();
  await page.getByRole('option', { name: 'empty' }).click();
  await expect(page.getByRole('heading', { name: 'No package matches' })).toBeVisible();
  await page.getByRole('button', { name: 'Show all repositories' }).click();

  await page.getByRole('heading', { name: 'Packages' }).click();
  await expect(page.getByRole('row', { name: /site-007/ })).toBeVisible();
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'apps/site-007' })).toBeVisible();
});

test('clones a package that exists only on the branch, and is told when it moves on', async ({ page, api }) => {
  const url = await api.register('catalog', { url: catalog({ 'web/Kptfile': kptfile('web') }) });
  await api.register('sites', { deployment: true });
  await page.goto('/packages');
  await expect(page.getByRole('columnheader')).toHaveText(['Package', 'Repository', 'Latest', 'Updated']);
  await page.getByRole('cell', { name: 'Branch only' }).click();
  await page.getByRole('button', { name: 'Clone' }).click();
  const form = page.getByRole('dialog');
  await expect(form.getByRole('combobox', { name: 'Repository' })).toHaveValue('sites');
  await expect(form.getByLabel('Package name')).toHaveValue('web');
  await form.getByRole('button', { name: 'Create draft' }).click();

  await expect(page.getByRole('navigation', { name: 'Breadcrumbs' })).toHaveText('sitesweb');
  await expect(page.getByRole('link', { name: 'catalog / apps/web main' })).toBeVisible();
  await expect(page.getByText('Upgrade available')).toBeHidden();
  pushFolder(url, 'apps/web', filesFromTexts({ Kptfile: kptfile('web', 'A better package') }));
  await expect(page.getByText('Upgrade available')).toBeVisible();
});

test('creates and imports packages, with refusals shown in the form', async ({ page, api }) => {
  await api.register('blueprints');
  const form = page.getByRole('dialog');
  await page.goto('/packages');
  await page.getByRole('button', { name: 'New package' }).click();
  await form.getByLabel('Package name').fill('no spaces');
  await form.getByLabel('Description').fill('A cache');
  await page.keyboard.press('Enter');
  await expect(form.getByRole('alert')).toContainText('no spaces');
  await form.getByLabel('Package name').fill('cache');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Propose' })).toBeVisible();

  await page.getByRole('link', { name: 'Packages' }).click();
  await expect(page.getByRole('row', { name: /cache/ })).toContainText('A cache');
  await expect(page.getByRole('cell', { name: '1 draft' })).toBeVisible();
  await page.getByRole('button', { name: 'Import' }).click();
  await form.getByLabel('Address').fill(`file://${catalog({ 'web/Kptfile': kptfile('web') })}/apps/web@main`);
  await expect(form.getByLabel('Package name')).toHaveValue('web');
  await form.getByRole('button', { name: 'Create draft' }).click();
  await expect(page.getByText(/Upstream .*apps\/web@main/)).toBeVisible();

  await new Console(page).goTo('Revisions');
  await expect(page.getByText('2 revisions')).toBeVisible();
  await page.getByLabel('Filter by status').selectOption('Proposed');
  await expect(page.getByRole('heading', { name: 'No revision matches' })).toBeVisible();
  await expect(page).toHaveURL(/lifecycle=Proposed/);
});

test('a new revision from an old one starts from what is deployed', async ({ page, api }) => {
  await api.register('blueprints');
  const v1 = await api.publish(await api.create('blueprints/web/first'));
  await api.publish(await api.create('blueprints/web/edit-v2', { type: 'copy', from: v1.id }), { 'notes.txt': 'New' });
  await page.goto(`/revisions/${v1.id}/history`);
  await page.getByRole('button', { name: 'New revision' }).click();
  const form = page.getByRole('dialog');
  await expect(form).toContainText('The branch has changed since v1. The draft keeps those changes.');
  await expect(form.getByLabel('Draft name')).toHaveValue('edit-v2-2');
  await form.getByRole('button', { name: 'Create draft' }).click();
  await expect(page.getByRole('heading', { name: 'edit-v2-2' })).toBeVisible();
});

test('markup in a README, a description, a name or a comment stays inert', async ({ page, api, server }) => {
  const markup = '<img src=/embedded.png onerror=alert(1)>';
  const readme = [
    '# Guide',
    '<script>alert(1)</script>',
    markup,
    '<iframe src="/framed"></iframe>',
    '<form action="/posted"><input name="password"></form>',
    '<style>body { display: none }</style>',
    '[script link](javascript:alert(1)) and [plain link](https://example.com/guide)',
    // On the server's own origin, the content security policy would let this one through.
    `![diagram](${server.url}/tracker.png)`,
  ].join('\n\n');
  const named = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${markup}\n`;
  await api.register('catalog', {
    url: catalog({
      'web/Kptfile': kptfile('web', markup),
      'web/README.md': readme,
      'web/<img src=embedded>.yaml': named,
    }),
  });
  const effects: string[] = [];
  page.on('dialog', (dialog) => void effects.push(dialog.message()));
  page.on('request', (request) => void (/embedded|framed|tracker/.test(request.url()) && effects.push(request.url())));

  const policy = (await page.goto('/revisions'))?.headers()['content-security-policy'];
  expect(policy?.split(';')).toEqual(expect.arrayContaining(["default-src 'none'", "script-src 'self'"]));
  await page.getByRole('link', { name: 'apps/web main' }).click();
  const guide = page.getByRole('article', { name: 'README.md' });
  await expect(guide.getByRole('heading', { name: 'Guide' })).toBeVisible();
  await expect(guide).toContainText('script link');
  await expect(guide).toContainText('diagram');
  await expect(guide.locator('script, img, iframe, form, input, style')).toHaveCount(0);
  await expect(guide.getByRole('link')).toHaveText(['plain link']);

  await page.getByRole('link', { name: 'Changes' }).click();
  await expect(page.getByRole('article', { name: '<img src=embedded>.yaml' })).toContainText(`ConfigMap/${markup}`);
  await page.getByRole('link', { name: 'Discussion' }).click();
  await page.getByLabel('Your comment').fill(readme);
  await page.getByRole('button', { name: 'Add comment' }).click();
  const comment = page.getByRole('region', { name: 'Comments' }).getByRole('listitem');
  await expect(comment.getByRole('link')).toHaveText(['plain link']);
  await expect(comment.locator('script, img, iframe, form, input, style')).toHaveCount(0);
  await page.goto('/search?q=onerror');
  await expect(page.getByRole('region', { name: 'Results' })).toContainText(markup);
  await new Console(page).goTo('Packages');
  await expect(page.getByRole('row', { name: /web/ })).toContainText(markup);
  expect(effects).toEqual([]);
});
