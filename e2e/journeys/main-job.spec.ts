import { filesFromTexts, textOf, withTexts } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, corpusPath, git, hasCorpus, pushFolder } from '@veranda/testing';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

test.describe('on the demo', () => {
  test.use({ demo: true });

  test('the main job: register, browse, clone, edit, upgrade, resolve, review, publish and delete', async ({
    page,
  }) => {
    const user = new Console(page);
    const remote = bareRepository();
    const published = (path: string) => git(remote, 'show', `main:porto/${path}`);

    await test.step('the demo is ready', async () => {
      await page.goto('/');
      await expect(page.getByRole('region', { name: 'Proposals to review' })).toContainText('payments');
      await expect(page.getByRole('region', { name: 'Upgrades available' })).toContainText('lisbon/storefront');
    });

    await test.step("register a repository, and see someone else's push", async () => {
      await user.register('stores', remote, { deployment: true });
      await user.goTo('Packages');
      await page.getByRole('searchbox').fill('kiosk');
      await expect(page.getByRole('heading', { name: 'No package matches' })).toBeVisible();
      const Kptfile = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: kiosk\n';
      pushFolder(remote, 'kiosk', filesFromTexts({ Kptfile }));
      await expect(page.getByRole('row', { name: /kiosk/ })).toContainText('Branch only');
    });

    await test.step('read an old revision of a blueprint, and clone it', async () => {
      await user.openPackage('demo-blueprints', 'storefront');
      await page.getByRole('link', { name: 'v1', exact: true }).click();
      await expect(page.getByRole('article', { name: 'README.md' })).toContainText("The shop's web front end");
      await user.cloneInto('stores', 'porto');
    });

    await test.step('edit, add, rename and delete files, and publish', async () => {
      await user.replace('setters.yaml', 'shop.example.com', 'porto.example.com');
      await user.replace('deployment.yaml', '256Mi', '2Gi');
      await page.getByRole('button', { name: 'Add', exact: true }).click();
      await page.getByRole('menuitem', { name: 'New file' }).click();
      await page.getByLabel('Path').fill('OWNERS');
      await page.keyboard.press('Enter');
      await expect(page.getByRole('textbox', { name: 'OWNERS' })).toBeFocused();
      await page.keyboard.insertText('Site operations');
      const onFile = async (path: string, action: string) => {
        await page.getByRole('treeitem', { name: path }).click();
        await expect(page).toHaveURL(new RegExp(path));
        await page.getByRole('button', { name: 'File actions' }).click();
        await page.getByRole('menuitem', { name: action }).click();
      };
      await onFile('README.md', 'Delete');
      await onFile('deployment.yaml', 'Rename');
      await page.getByLabel('Path').fill('app.yaml');
      await page.keyboard.press('Enter');
      await user.save();
      await user.propose();
      await user.approveAs('v1');
      expect(published('app.yaml')).toContain('value: https://porto.example.com # kpt-set: https://${host}');
    });

    await test.step('upgrade, and resolve the conflict with a value of its own', async () => {
      await user.act('Upgrade');
      await expect(page.getByRole('dialog')).toContainText('memory limit to 512Mi; this site set 2Gi');
      await user.confirm('Create upgrade draft');
      await expect(page.getByText('0 of 1 resolved')).toBeVisible();
      const result = page.getByRole('region', { name: 'Result' });
      await result.getByRole('button', { name: 'Edit' }).click();
      await page.keyboard.insertText('3Gi');
      await expect(result.getByRole('status')).toHaveText('Valid');
      await result.getByRole('button', { name: 'Use this result' }).click();
      await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
    });

    await test.step('read the diff, propose, reject, propose again and approve', async () => {
      await page.getByRole('link', { name: 'Changes' }).click();
      await expect(page.getByRole('article', { name: 'app.yaml' })).toContainText(/2Gi.3Gi/);
      await user.propose();
      await user.act('Reject');
      await page.getByLabel('Reason').fill('Wait until the sale ends');
      await user.confirm('Reject');
      await expect(page.getByText('Rejected by Tester: Wait until the sale ends')).toBeVisible();
      await user.propose();
      await user.approveAs('v2');

      expect(git(remote, 'rev-parse', 'porto/v2^{commit}')).toBe(git(remote, 'rev-parse', 'main'));
      expect(published('app.yaml')).toMatch(/storefront:2\.4[\s\S]*porto\.example\.com[\s\S]*memory: 3Gi/);
      expect(published('OWNERS')).toBe('Site operations');
      const paths = git(remote, 'ls-tree', '--name-only', 'main:porto').split('\n');
      expect(paths).toContain('disruption-budget.yaml');
      expect(paths.filter((path) => ['README.md', 'deployment.yaml', '.veranda-merge'].includes(path))).toEqual([]);
    });

    await test.step('delete the revision, at the second asking', async () => {
      await user.act('Propose deletion');
      await user.confirm('Propose deletion');
      await user.act('Reject deletion');
      await user.confirm('Keep it published');
      await expect(page.getByRole('button', { name: 'Approve deletion' })).toBeHidden();
      await user.act('Propose deletion');
      await user.confirm('Propose deletion');
      await page.getByRole('button', { name: 'Approve deletion' }).click();
      await user.confirm('Delete revision');
      expect(git(remote, 'tag')).toBe('porto/v1');
      expect(published('app.yaml')).toContain('memory: 2Gi');
    });
  });
});

test('the main job on real catalogs, with a package of many subpackages', async ({ page }) => {
  test.skip(!hasCorpus(), 'VERANDA_CORPUS is not set');
  const user = new Console(page);
  const [catalog, sites] = [bareRepository(), bareRepository()];
  const blueprint = 'nephio-catalog/distros/gcp/nephio-mgmt';
  const runner = 'porch/2-function-runner.yaml';
  pushFolder(catalog, 'packages', readFolder(corpusPath('packages')));

  await page.goto('/');
  await user.register('catalog', catalog);
  await user.register('sites', sites, { deployment: true });
  await user.openPackage('catalog', `packages/${blueprint}`);
  await user.cloneInto('sites', 'management');
  await user.replace(runner, 'replicas: 2', 'replicas: 5');
  await user.replace('porch/gcp-context.yaml', 'project-id: ', 'project-id: edge-');
  await user.save();
  await user.propose();
  await user.approveAs('v1');
  expect(git(sites, 'show', 'main:management/porch/setters.yaml')).toContain('project-id: edge-');

  const files = readFolder(corpusPath('packages', blueprint));
  const newer = textOf(files.get(runner))!.replace('replicas: 2', 'replicas: 3').replace('port: 9445', 'port: 9446');
  pushFolder(catalog, `packages/${blueprint}`, withTexts(files, [[runner, newer]]));
  await expect(page.getByText('Upgrade available')).toBeVisible();
  await user.act('Upgrade');
  await user.confirm('Create upgrade draft');
  await expect(page.getByText('0 of 1 resolved')).toBeVisible();
  await page.getByRole('button', { name: 'Keep this site' }).click();
  await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
  await user.propose();
  await user.approveAs('v2');

  // Of some hundred files, the upgrade touched the lock and upstream's one clean change.
  const changes = git(sites, 'diff', '--unified=0', 'management/v1', 'management/v2').match(/^\+ .*/gm);
  expect(changes).toEqual([`+    commit: ${git(catalog, 'rev-parse', 'main')}`, expect.stringMatching(/port: 9446$/)]);
  expect(git(sites, 'show', `main:management/${runner}`)).toContain('replicas: 5');

  await user.act('Propose deletion');
  await user.confirm('Propose deletion');
  await page.getByRole('button', { name: 'Approve deletion' }).click();
  await user.confirm('Delete revision');
  expect(git(sites, 'tag')).toBe('management/v1');
});
