import { git, pushEdit } from '@veranda/testing';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { expect, test } from './support/fixtures';

test('a hotfix and a moved tag are marked, and each mark leads to the difference', async ({ page, api }) => {
  const blueprints = await api.register('blueprints');
  const sites = await api.register('sites', { deployment: true });
  const v1 = await api.publish(await api.create('blueprints/web/first'), { ...WEB, 'notes.txt': 'first\n' });
  await api.publish(await api.create('sites/shop/first', { type: 'clone', from: v1.id }));
  pushEdit(sites, 'shop/deployment.yaml', 'replicas: 2', 'replicas: 7');
  git(blueprints, 'tag', '--force', 'web/v1', pushEdit(blueprints, 'web/notes.txt', 'first', 'retagged'));
  for (const name of ['blueprints', 'sites']) await api.call('POST /repositories/:name/refresh', { params: { name } });
  const group = (name: string) => page.getByRole('region', { name }).getByRole('link');

  await page.goto('/');
  await expect(group('Upstream tags that have moved')).toContainText('The tag of web v1 was moved');
  await group('Branches that differ from their latest tag').click();
  await expect(page.getByRole('main')).toContainText(/spec\.replicas.*2.*7/);
  await expect(page.getByText('The branch main differs from v1.')).toBeVisible();

  await page.goto('/packages');
  const row = page.getByRole('row', { name: /shop/ });
  await expect(row.getByRole('link', { name: 'Differs from v1' })).toBeVisible();
  await audit(page, 'Packages with marks');
  await row.getByRole('link', { name: 'Tag moved' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('The tag web/v1 was moved after this package took it.');
  await expect(dialog.getByRole('region', { name: 'Preview' })).toContainText('notes.txt');
  await dialog.getByRole('button', { name: 'Create upgrade draft' }).dblclick();
  await expect(page).toHaveURL(/changes/);

  const { items } = await api.call('GET /revisions', { query: { lifecycle: 'Draft' } });
  expect(items).toHaveLength(1);
  await api.publish(items[0]!);
  expect(git(sites, 'show', 'main:shop/deployment.yaml')).toContain('replicas: 7');
  await page.goto('/');
  await expect(page.getByRole('heading', { name: 'Nothing is waiting' })).toBeVisible();
});
