import { git, pushEdit } from '@veranda/testing';
import { configMapYaml } from '../support/variants';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const settings = (image: string) => configMapYaml('settings', { image });

test('ordinary drafts in two repositories are resolved, reviewed, published and discarded together', async ({
  page,
  api,
}) => {
  const [north, south] = [await api.register('north'), await api.register('south')];
  await Promise.all(
    ['north/web', 'north/db', 'south/web'].map(async (name) => {
      const { id: from } = await api.publish(await api.create(`${name}/first`), { 'map.yaml': settings('old') });
      await api.save(await api.create(`${name}/bump`, { type: 'copy', from }), { 'map.yaml': settings('new') });
    }),
  );
  await api.create('north/idea/try');
  const other = await api.create('south/idea/try');
  pushEdit(south, 'web/map.yaml', 'old', 'hotfix');

  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const finishes = (title: string, status: string) =>
    expect(page.getByRole('region', { name: title }).getByRole('status')).toHaveText(status);
  const step = async (verb: string, count: number, title = `${verb} ${count} revisions`) => {
    await button(`${verb} ${count}`).click();
    await new Console(page).confirm(verb);
    await finishes(title, `${count} of ${count} done`);
  };

  await page.goto('/');
  await page.getByRole('link', { name: 'Review them together' }).click();
  await page.getByRole('combobox', { name: 'Filter by workspace' }).click();
  await page.getByRole('option', { name: 'bump' }).click();
  await expect(page.getByRole('row')).toHaveCount(4);
  await page.getByLabel('Select all revisions').check();
  await step('Update', 3, 'Bring 3 revisions up to date');
  await audit(page, 'Drafts');

  await page.getByRole('link', { name: 'Resolve conflicts' }).click();
  await button('Keep this draft').click();
  await button('Apply to 1 revision').click();
  await page.getByRole('link', { name: 'Review the changes' }).click();
  await expect(page.getByRole('heading', { name: '2 distinct changes' })).toBeVisible();
  await button('Propose all 3').click();
  await new Console(page).confirm('Propose');
  await finishes('Propose 3 revisions', '3 of 3 done');
  await step('Approve', 1, 'Approve 1 revision');
  await expect(page.getByRole('heading', { name: /^The same in 2 revisions/ })).toBeVisible();
  await step('Approve', 2);
  expect([
    git(north, 'show', 'main:web/map.yaml'),
    git(north, 'show', 'main:db/map.yaml'),
    git(south, 'show', 'main:web/map.yaml'),
  ]).toEqual(Array(3).fill(settings('new').trim()));

  // Someone goes on with a draft while the dialog is open.
  await page.goto('/drafts');
  await page.getByLabel('Select all revisions').check();
  await button('Discard 2').click();
  await api.save(other, { NOTES: 'More work\n' });
  await new Console(page).confirm('Discard');
  await finishes('Discard 2 revisions', '1 of 2 done, 1 failed');
  await expect(page.getByText(/changed idea \(try\) after you read it/)).toBeVisible();
  expect([north, south].map((url) => git(url, 'branch', '--list', 'drafts/*').trim())).toEqual(['', 'drafts/idea/try']);
});
