import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, hasProgram, pushEdit, pushFolder } from '@veranda/testing';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const changedLines = (remote: string, branch: string) =>
  git(remote, 'diff', '-U0', `main...${branch}`, '--', '*.yaml')
    .match(/^\+ .*/gm)
    ?.map((line) => line.slice(1).trim());

test('packages are selected, edited after a preview, and given the change of a draft', async ({ page, api }) => {
  const remote = await api.register('sites');
  for (const name of ['lyon', 'oslo', 'rome']) await api.publish(await api.create(`sites/${name}/first`), WEB);
  const dialog = page.getByRole('dialog');

  await test.step('one image for all', async () => {
    await page.goto('/packages');
    await page.getByRole('checkbox', { name: 'Select all packages' }).check();
    await page.getByRole('checkbox', { name: 'Select sites/rome' }).uncheck();
    await audit(page, 'Selected packages');
    await page.getByRole('button', { name: 'Edit…' }).click();
    await dialog.getByLabel('Image').fill('example.com/web');
    await dialog.getByLabel('New tag or digest').fill('1.0');
    await dialog.getByRole('button', { name: 'Preview' }).dblclick();
    await expect(dialog.getByRole('region', { name: '2 packages: Already so' })).toBeVisible();
    await dialog.getByRole('button', { name: 'Back' }).click();
    await dialog.getByLabel('New tag or digest').fill('1.10');
    await dialog.getByRole('button', { name: 'Preview' }).dblclick();
    await expect(dialog.getByRole('region', { name: '2 packages: Changed' })).toContainText('setters.yaml');
    await audit(page, 'Preview of an edit');
    expect(git(remote, 'branch', '--list', 'drafts/*')).toBe('');

    pushEdit(remote, 'oslo/service.yaml', 'port: 80', 'port: 81');
    await dialog.getByRole('button', { name: 'Create 2 drafts' }).dblclick();
    await expect(page).toHaveURL(/\/drafts\?workspace=web-1-10$/);
    await expect(page.getByRole('row').filter({ hasText: 'web-1-10' })).toHaveCount(2);
    for (const name of ['lyon', 'oslo'])
      expect(changedLines(remote, `drafts/${name}/web-1-10`)).toEqual([
        expect.stringContaining('example.com/web:1.10 #'),
        'tag: "1.10"',
      ]);
    expect(git(remote, 'show', 'drafts/oslo/web-1-10:oslo/service.yaml')).toContain('port: 81');
    expect((await api.call('GET /jobs')).items).toHaveLength(1);
  });

  await test.step('by hand in one, and through the merge in the rest', async () => {
    const draft = await api.create('sites/lyon/port', { type: 'copy', from: 'sites.lyon.main' });
    const files = { 'service.yaml': (await api.files(draft))['service.yaml']?.replace('port: 80', 'port: 8080') ?? '' };
    await api.call('PATCH /revisions/:id/files', { params: { id: draft.id }, body: { version: draft.version, files } });
    await page.goto(`/revisions/${draft.id}/changes`);
    await new Console(page).act('Apply to others…');
    await expect(dialog.getByRole('checkbox', { name: 'sites/rome' })).toBeVisible();
    await dialog.getByRole('checkbox', { name: 'Select all packages' }).check();
    await dialog.getByRole('button', { name: 'Preview' }).click();
    await dialog.getByRole('button', { name: 'Create 2 drafts' }).click();
    await expect(page.getByRole('row').filter({ hasText: 'port' })).toHaveCount(3);
    expect(changedLines(remote, 'drafts/rome/port')).toEqual(['- port: 8080']);
  });
});

test('overlays are selected in the grid, and only those change', async ({ page, api }) => {
  test.skip(!hasProgram('kustomize'));
  const remote = bareRepository();
  const overlays = ['dev', 'staging', 'prod'].map((name) => [
    `web/${name}/kustomization.yaml`,
    'resources:\n  - ../base\n',
  ]);
  const base = {
    'web/base/kustomization.yaml': 'resources:\n  - web.yaml\n',
    'web/base/web.yaml': WEB['deployment.yaml'],
  };
  pushFolder(remote, '', filesFromTexts({ ...base, ...Object.fromEntries(overlays) }));
  await api.register('apps', { url: remote });
  const dialog = page.getByRole('dialog');

  await page.goto('/repositories/apps/targets');
  for (const name of ['dev', 'staging']) await page.getByRole('checkbox', { name: `Select apps/web/${name}` }).check();
  await page.keyboard.press('e');
  await dialog.getByLabel('Edit', { exact: true }).selectOption('Set a label');
  await dialog.getByLabel('Key').fill('team');
  await dialog.getByLabel('Value').fill('shop');
  await page.keyboard.press('Enter');
  await expect(dialog.getByRole('region', { name: '2 targets: Changed' })).toContainText('In what it deploys');
  await dialog.getByLabel('Name of the drafts').fill('team');
  await dialog.getByRole('button', { name: 'Create 1 draft' }).click();
  await expect(page.getByRole('row').filter({ hasText: 'team' })).toHaveCount(1);
  expect(git(remote, 'diff', '--name-only', 'main', 'veranda/team').split('\n')).toEqual([
    'web/dev/kustomization.yaml',
    'web/staging/kustomization.yaml',
  ]);
});
