import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, hasProgram, pushEdit, pushFolder } from '@veranda/testing';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const fileOf = (name: string) => `web/overlays/${name}/kustomization.yaml`;
const overlay = (count: number, tag = '1.0') =>
  `resources:\n  - ../../base\nimages:\n  - name: example.com/web\n    newTag: "${tag}"\nreplicas:\n  - name: web\n    count: ${count}\n`;

test("staging's changes are promoted in stages, and production keeps its own values", async ({ page, api }) => {
  test.skip(!hasProgram('kustomize'));
  const remote = bareRepository();
  const files = {
    'web/base/kustomization.yaml': 'resources:\n  - web.yaml\n',
    'web/base/web.yaml': WEB['deployment.yaml'],
    [fileOf('staging')]: overlay(2),
    [fileOf('canary')]: overlay(2),
    [fileOf('prod')]: overlay(6),
  };
  pushFolder(remote, '', filesFromTexts(files));
  pushEdit(remote, fileOf('staging'), overlay(2), `${overlay(3, '1.1')}commonAnnotations:\n  debug: "yes"\n`);
  await api.register('apps', { url: remote });
  const [user, dialog] = [new Console(page), page.getByRole('dialog')];
  const onBranch = (name: string) => `${git(remote, 'show', `main:${fileOf(name)}`)}\n`;

  await test.step('the grid shows what waits, and one change stays behind', async () => {
    await page.goto('/repositories/apps/targets');
    await expect(page.getByRole('button', { name: /^Promote 3 changes from .*staging/ })).toBeVisible();
    await audit(page, 'Waiting changes');
    for (const name of ['canary', 'prod'])
      await page.getByRole('checkbox', { name: `Select apps/web/overlays/${name}` }).check();
    await page.keyboard.press('m');
    await dialog.getByRole('combobox', { name: 'From' }).click();
    await page.getByRole('option', { name: 'apps/web/overlays/staging' }).click();
    await dialog.getByRole('checkbox', { name: /^Promote commonAnnotations/ }).uncheck();
    await audit(page, 'Promotion');
    await dialog.getByRole('button', { name: 'Preview' }).dblclick();
    await expect(dialog.getByRole('region', { name: '1 target: 1 conflict' })).toBeVisible();
    // What comes after the preview waits for the next promotion.
    pushEdit(remote, fileOf('staging'), '"1.1"', '"1.2"');
    await dialog.getByLabel('Name of the drafts').fill('web-1-1');
    await dialog.getByRole('button', { name: 'Create 2 drafts' }).dblclick();
  });

  await test.step('the clash is decided, and the two are approved as stages', async () => {
    await page.getByRole('link', { name: 'Resolve conflicts' }).click();
    await audit(page, 'Conflict of a promotion');
    await page.getByRole('button', { name: 'Keep what is here' }).click();
    await page.getByRole('button', { name: /^Apply to 1/ }).click();
    await page.getByRole('link', { name: 'Review the changes' }).click();
    await page.getByRole('button', { name: 'Propose all 2' }).click();
    await user.confirm('Propose');
    await expect(page.getByRole('button', { name: /^Propose all/ })).toBeDisabled();
    await page.getByRole('button', { name: 'Approve in stages…' }).click();
    await expect(dialog.getByRole('group', { name: 'Stage 2' })).toContainText('1 revision: web/overlays/prod');
    const gates = dialog.getByRole('combobox', { name: 'Then wait for' });
    await expect(gates.first()).toHaveValue('A person');
    await gates.last().click();
    await page.getByRole('option', { name: 'Healthy sites' }).click();
    await expect(dialog).toContainText(/wait in vain.*No Flux or Argo CD object/);
    await dialog.getByRole('button', { name: 'Approve and start' }).click();
    await expect(page.getByRole('status').filter({ hasText: 'canary waits for someone' })).toBeVisible();
    expect([onBranch('canary'), onBranch('prod')]).toEqual([overlay(3, '1.1'), overlay(6)]);
    await page.getByRole('button', { name: 'Continue' }).click();
    await dialog.getByRole('button', { name: 'Continue' }).dblclick();
    await expect(page.getByRole('listitem', { name: 'apps/web/overlays/prod' })).toContainText(
      'No Flux or Argo CD object',
    );
    await expect(page.getByRole('timer')).toContainText('to the deadline');
    expect(onBranch('prod')).toBe(overlay(6, '1.1'));
  });

  await test.step('a single difference is taken from a comparison', async () => {
    await page.goto('/repositories/apps/targets');
    await expect(page.getByRole('button', { name: /^Promote 1 change from .*staging/ }).first()).toBeVisible();
    await page.getByRole('link', { name: 'Compare web/overlays/staging' }).click();
    await page.getByRole('combobox', { name: 'With' }).click();
    await page.getByRole('option', { name: 'web/overlays/prod' }).click();
    await page.getByRole('button', { name: 'Promote differences…' }).click();
    await dialog.getByRole('checkbox', { name: /\.image of Deployment/ }).check();
    await audit(page, 'Chosen differences');
    await dialog.getByRole('button', { name: 'Preview' }).click();
    await dialog.getByLabel('Name of the drafts').fill('hotfix');
    await dialog.getByRole('button', { name: 'Create 1 draft' }).click();
    await expect(page.getByRole('row').filter({ hasText: 'hotfix' })).toHaveCount(1);
    expect(`${git(remote, 'show', `veranda/hotfix:${fileOf('prod')}`)}\n`).toBe(overlay(6, '1.2'));
  });
});
