import { git, pushEdit } from '@veranda/testing';
import { openShops, publishAll, reconciledSites, rolloutOf, runJob } from '../support/fleet';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

test('a rollout is rolled back around a hotfix, and sites are removed in one decision', async ({ page, api }) => {
  const user = new Console(page);
  const remote = await api.register('sites', { deployment: true });
  const update = await openShops(api, [{ repositories: [{ name: 'sites', packageNames: ['lyon', 'oslo', 'rome'] }] }]);
  await runJob(api, rolloutOf(update, await reconciledSites(api)));
  await publishAll(api);
  pushEdit(remote, 'lyon/quota.yaml', '"10"', '"99"');
  await reconciledSites(api);
  const row = (name: string) => page.getByRole('row').filter({ hasText: name });
  const dialog = page.getByRole('dialog');

  await test.step('roll back', async () => {
    await page.goto('/fleet');
    await expect(row('lyon')).toContainText('Differs from v2');
    await page.getByRole('button', { name: 'Roll back 3' }).click();
    await expect(dialog.getByRole('listitem')).toHaveText([/^lyon.*shop v2.*shop v1/, /^oslo/, /^rome/]);
    await dialog.getByRole('button', { name: 'Roll back 3 sites' }).dblclick();
    await expect(page.getByText('Roll back proposed')).toHaveCount(3);
    await page.getByRole('button', { name: 'Approve 3' }).click();
    await user.confirm('Approve');
    await expect(page.getByText('Published v3')).toHaveCount(3);
    expect(git(remote, 'diff', '--name-only', 'lyon/v1', 'main', '--', 'lyon')).toBe('lyon/quota.yaml');
    expect((await api.call('GET /jobs')).items.filter(({ action }) => action === 'rollback')).toHaveLength(1);
  });

  await test.step('remove', async () => {
    await api.create('sites/oslo/mine', { type: 'copy', from: 'sites.oslo.main' });
    await api.create('sites/kiosk/first', { type: 'clone', from: 'sites.oslo.main' });
    for (const name of ['oslo', 'rome']) await row(name).getByRole('checkbox').check();
    await page.getByRole('button', { name: 'Remove 2' }).click();
    await expect(dialog.getByRole('region', { name: /^Drafts that stay/ })).toContainText('sites/oslo (mine)');
    await dialog.getByLabel('Reason').fill('The leases ended');
    await user.confirm('Propose removal');
    await page.getByRole('link', { name: 'Decide' }).click();
    await expect(page).toHaveURL(/removals/);
    await expect(row('rome').filter({ hasText: 'The leases ended' }).first()).toBeVisible();
    await page.getByRole('button', { name: 'Approve 2' }).click();
    await expect(dialog).toContainText('1 package still derives from these. sites/kiosk');
    await audit(page, 'Approve removals');
    await user.confirm('Remove from the branch');
    await expect(page.getByText('No removal to decide')).toBeVisible();
    expect(git(remote, 'ls-tree', '-d', '--name-only', 'main')).toBe('lyon');
  });
});
