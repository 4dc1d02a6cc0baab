import type { Page } from '@playwright/test';
import { textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { corpusPath, git, hasCorpus, hasProgram, pushEdit } from '@veranda/testing';
import { monorepoAt, remoteWith } from '../support/gitops';
import { audit } from './support/audit';
import { Console } from './support/console';
import { editorOf, problemsOf } from './support/editor';
import { expect, test } from './support/fixtures';

test.skip(!hasCorpus() || !hasProgram('kustomize', 'helm'), 'It needs VERANDA_CORPUS, kustomize and helm.');
// These repositories name charts and bases on other hosts.
test.use({ config: { kustomize: { allowedHosts: [] } } });

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name });

test('podinfo: change a field here only, edit the base under it, repair the patch and approve', async ({ page }) => {
  const BASE = 'deploy/bases/backend/deployment.yaml';
  const remote = remoteWith(textsOf(readFolder(corpusPath('gitops', 'podinfo'))));
  const user = new Console(page);
  await page.goto('/');
  await user.register('podinfo', remote);
  await page.getByRole('link', { name: 'podinfo', exact: true }).click();
  await expect(page.getByRole('row', { name: /^deploy/ })).toContainText('podinfo:6.14.1');
  await audit(page, 'Targets');
  await page.getByRole('link', { name: 'deploy', exact: true }).click();
  await expect(region(page, 'Graph')).toContainText('bases/backend');
  await audit(page, 'Graph of targets');
  await page.getByRole('button', { name: 'New draft' }).click();
  await user.confirm('Create draft');

  await tab(page, 'Manifests').click();
  await page.getByRole('combobox', { name: 'Target' }).fill('overlays/production');
  await page.getByRole('option', { name: 'deploy/overlays/production' }).click();
  await page.getByRole('button', { name: 'backend Deployment in production' }).click();
  await editorOf(page, 'Manifests').getByText('minReadySeconds').first().click();
  await expect(region(page, 'Field')).toContainText(`${BASE}:6`);
  await region(page, 'Field').getByRole('button', { name: 'Change' }).click();
  await page.getByLabel('Value').fill('9');
  await expect(page.getByRole('dialog')).toContainText('It changes 1 target.');
  await audit(page, 'Change a built field');
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).dblclick();
  await expect(page.getByRole('dialog')).toBeHidden();

  await tab(page, 'Files').click();
  await user.replace('charts/podinfo/values-prod.yaml', 'logLevel: info', 'logL');
  await page.keyboard.press('Control+Space');
  await page.locator('.suggest-widget').getByText('logLevel').click();
  await page.keyboard.insertText('debug');
  await expect(region(page, 'Impact')).toContainText('--level=debug');
  await user.replace(BASE, 'name: backend', 'name: api');
  await expect(region(page, 'Impact')).toContainText('This file goes into 3 targets');
  await expect(region(page, 'Impact')).toContainText('Deployment/api');
  await expect(problemsOf(page)).toHaveAttribute('aria-busy', 'false');
  await audit(page, 'Impact in the editor');
  await user.save();

  await page.getByRole('button', { name: 'Resolve conflicts' }).click();
  await page
    .getByRole('listitem')
    .filter({ hasText: 'Retarget to Deployment/api' })
    .getByRole('button', { name: 'Apply' })
    .click();
  await page.getByRole('link', { name: 'Review the changes' }).click();
  await expect(region(page, '2 targets: changed')).toContainText('deploy/overlays/staging');
  await audit(page, 'Impact');
  await page.keyboard.press('s');
  await expect(region(page, 'Diff').getByRole('article', { name: BASE })).toBeVisible();

  await user.propose();
  pushEdit(remote, 'deploy/bases/cache/redis.conf', 'maxmemory ', 'maxmemory  ');
  await page.getByRole('button', { name: 'Bring up to date' }).click();
  await expect(page.getByRole('button', { name: 'Propose' })).toBeVisible();
  await user.propose();
  await user.act('Approve');
  await user.confirm('Approve and publish');
  expect(git(remote, 'diff', '--name-only', 'main^', 'main').split('\n')).toEqual([
    'charts/podinfo/values-prod.yaml',
    BASE,
    'deploy/overlays/production/kustomization.yaml',
  ]);
  expect(git(remote, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  await expect(page.getByText('Published', { exact: true })).toBeVisible();
});

test('a monorepo: edit a base, see the groups, repair the patches that it moves and approve', async ({ page, api }) => {
  test.slow();
  const BASE = 'components/smee-client/base/deployment.yaml';
  const remote = await api.register('infra', { url: monorepoAt(40) });
  const user = new Console(page);
  // The grid would have all 600 targets built in the background.
  await page.goto('/revisions/infra.main/files');
  await user.act('New revision');
  await user.confirm('Create draft');
  await user.replace(BASE, '"client"', 'client\n- --no-color');
  await expect(region(page, 'Impact')).toContainText('This draft changes 8 targets', { timeout: 60_000 });
  await user.save();

  await page.getByRole('button', { name: 'Resolve conflicts' }).click();
  await expect(page.getByRole('heading', { name: '1 patch conflict' })).toBeVisible();
  await page.getByRole('listitem').filter({ hasText: 'position 4' }).getByRole('button', { name: 'Apply' }).click();
  await page.getByRole('link', { name: 'Review the changes' }).click();
  await expect(region(page, '8 targets: changed')).toContainText('--no-color');
  await user.propose();
  await user.act('Approve');
  await user.confirm('Approve and publish');
  const added = git(remote, 'diff', '--unified=0', 'step-40', 'main')
    .match(/^\+ .*/gm)!
    .map((line) => line.slice(1).trim());
  expect(added).toEqual([
    '- client',
    '- --no-color',
    ...Array(8).fill('path: /spec/template/spec/containers/0/args/4'),
  ]);
});
