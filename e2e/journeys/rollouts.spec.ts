import { git, hasProgram } from '@veranda/testing';
import { runJob } from '../support/fleet';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const patiently = { timeout: 120_000 };

test.use({ demo: true });

test("the demo's stores get a change in stages, until one fails and all are rolled back", async ({ page, api }) => {
  const { url: remote } = await api.call('GET /repositories/:name', { params: { name: 'demo-stores' } });
  const stores = ['austin', 'bogota', 'denver', 'lima', 'porto', 'quito', 'vienna'];
  const packages = stores.map((name) => ({ repository: 'demo-stores', package: name }));
  const label = { key: 'team', value: 'tills' };
  await runJob(api, { action: 'edit', workspace: 'team-label', packages, label });
  const changed = () =>
    stores.filter((name) => git(remote, 'show', `main:${name}/deployment.yaml`).includes('team: tills'));
  const [user, dialog] = [new Console(page), page.getByRole('dialog')];
  const stage = (number: number) => dialog.getByRole('group', { name: `Stage ${number}` });
  const summary = page.getByRole('main').getByRole('status').first();

  await test.step('the demo has a change that waits to be promoted', async () => {
    if (!hasProgram('kustomize')) return;
    await page.goto('/repositories/demo-gitops/targets');
    await expect(
      page.getByRole('row', { name: /^orders/ }).getByRole('button', { name: /^Promote 1 change/ }),
    ).toHaveCount(1);
  });

  await test.step('the stages are chosen and saved', async () => {
    await page.goto('/drafts/review?workspace=team-label');
    await page.getByRole('button', { name: 'Propose all 7' }).click();
    await user.confirm('Propose');
    await expect(page.getByRole('region', { name: 'Propose 7 revisions' })).toContainText('7 of 7 done', patiently);
    await expect(page.getByRole('button', { name: /^Propose all/ })).toBeDisabled();
    await page.getByRole('button', { name: 'Approve in stages…' }).click();
    await expect(stage(1)).toContainText('2 revisions: austin, porto');
    await stage(1).getByLabel('Soak, min').fill('0.05');
    await stage(2).getByLabel('Stage', { exact: true }).fill('americas');
    await stage(2).getByLabel('Soak, min').fill('10');
    await stage(2).getByRole('combobox', { name: 'Labels or environments' }).click();
    await page.getByRole('option', { name: 'region=americas' }).click();
    await stage(2).getByLabel('Stage', { exact: true }).click();
    await expect(dialog).toContainText('No stage takes 1 revision');
    await dialog.getByRole('button', { name: 'Add a stage' }).click();
    await expect(stage(3)).toContainText('1 revision: vienna');
    await dialog.getByLabel('Name for these stages').fill('by-region');
    await page.keyboard.press('Enter');
    await expect(dialog.getByRole('combobox', { name: 'Use saved stages' })).toHaveValue('by-region');
    await audit(page, 'Stages');
    expect(changed()).toEqual([]);
    await dialog.getByRole('button', { name: 'Approve and start' }).dblclick();
  });

  await test.step('the canaries pass, and the second stage stops it', async () => {
    await expect(page.getByRole('heading', { name: 'team-label', level: 1 })).toBeVisible();
    await expect(page.getByText('Health is simulated.')).toBeVisible();
    await expect(page.getByRole('timer')).toBeVisible();
    await expect(summary).toHaveText('In the stage americas, 1 site failed: demo-stores/quito.', patiently);
    await expect(page.getByRole('listitem', { name: 'demo-stores/quito' })).toContainText('Simulated: Deployment');
    await audit(page, 'Stopped rollout');
    expect(changed()).toEqual(stores.slice(0, -1));
    expect((await api.call('GET /rollouts')).items).toHaveLength(1);

    await user.goTo('Inbox');
    await expect(page.getByRole('alert')).toContainText('1 site failed');
    await expect(page.getByRole('link', { name: /vienna/ })).toHaveCount(0);
    await page.getByRole('link', { name: 'Open the rollout' }).click();
  });

  await test.step('a change of mind: on without that store, then a pause, and then back', async () => {
    await page.getByRole('button', { name: 'Skip', exact: true }).click();
    await user.confirm('Skip');
    await page.getByRole('button', { name: 'Continue' }).click();
    await user.confirm('Continue');
    await expect(page.getByRole('timer')).toContainText('of the soak left');
    await page.setViewportSize({ width: 390, height: 800 });
    await audit(page, 'Rollout on a phone');
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.getByRole('button', { name: 'Pause' }).dblclick();
    await expect(summary).toHaveText('Paused in the stage americas.');
    await page.getByRole('button', { name: 'Roll back' }).click();
    await user.confirm('Roll back');
    await expect(summary).toHaveText('Rolled back at 6 sites.', patiently);
    expect(changed()).toEqual([]);
    await user.goTo('Rollouts');
    await expect(page.getByRole('list', { name: 'Rollouts' })).toContainText('Rolled back');
    await audit(page, 'Rollouts');
  });
});
