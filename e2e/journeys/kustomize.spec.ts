import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Page } from '@playwright/test';
import { bareRepository, hasProgram, pushFolder } from '@veranda/testing';
import { IMAGE_PATCH, shopTree } from '../support/overlays';
import { WEB } from '../support/samples';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

test.skip(!hasProgram('kustomize'), 'needs kustomize');
test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const openTab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name }).click();
const repair = (page: Page, label: string) => region(page, 'Repairs').getByRole('listitem').filter({ hasText: label });

test('an overlay is imported, and a patch that an upgrade broke is repaired and published', async ({ page, api }) => {
  const user = new Console(page);
  const upstream = bareRepository();
  pushFolder(upstream, 'shop', shopTree('shop', 'app'), 'v1');
  await api.register('sites');

  await page.goto('/packages');
  await page.getByRole('button', { name: 'Import' }).first().click();
  const reading = page.getByRole('status', { name: 'How it was read' });
  await page.getByLabel('Address').fill(`file://${upstream}//../shop`);
  await expect(reading).toContainText('the directory leaves the repository');
  await page.getByLabel('Address').fill(`file://${upstream}//shop/prod?ref=v1`);
  await expect(reading).toContainText(/remote\.git\s*Folder\s*shop\/prod\s*Ref\s*v1.*no Kptfile/);
  await page.getByLabel('Import the enclosing folder shop').check();
  await expect(page.getByLabel('Package name')).toHaveValue('shop');
  await page.getByLabel('Import it as an overlay').check();
  await audit(page, 'Import');
  await user.confirm('Create draft');

  const draft = await api.revision('sites.prod.initial');
  const kustomization = (await api.files(draft))['kustomization.yaml'] + IMAGE_PATCH.entry;
  await api.publish(draft, { 'kustomization.yaml': kustomization, 'image.yaml': IMAGE_PATCH.text });
  // Upstream renames the Deployment, and puts a container before the one that was patched.
  pushFolder(upstream, 'shop', shopTree('storefront', 'proxy', 'app'), 'v2');
  await expect(page.getByRole('heading', { name: 'v1', exact: true })).toBeVisible();
  await user.act('Upgrade');
  await user.confirm('Create upgrade draft');
  await expect(region(page, 'Checks')).toContainText('No resource matches');
  await user.act('Resolve conflicts');

  await expect(page.getByRole('navigation', { name: 'Patches' })).toContainText('0 matches');
  await expect(region(page, 'Likeliest target')).toContainText('name: storefront');
  await expect(region(page, 'Target before')).toContainText('name: shop');
  await expect(repair(page, 'Retarget to Deployment/storefront')).toContainText('now hits proxy');
  await audit(page, 'Patch that matches nothing');
  await repair(page, 'Retarget').getByRole('button', { name: 'Apply' }).click();

  await expect(page.getByRole('heading', { name: /It changed app and now hits proxy/ })).toBeVisible();
  await expect(repair(page, 'Follow app to position 1')).toContainText('Everything builds');
  await repair(page, 'Follow').getByRole('button', { name: 'Preview' }).click();
  await expect(repair(page, 'Follow')).toContainText('containers/1/image');
  await audit(page, 'Patch that moved');
  // News of the new version reaches the page before the answer does, and Undo must still know the old one.
  await page.route(
    (url) => url.pathname.endsWith('/files') && url.search === '',
    async (route) => {
      const response = await route.fetch();
      await expect(page.getByRole('heading', { name: 'No patches' })).toBeVisible();
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  await page.keyboard.press('2');
  await expect(page.getByRole('heading', { name: 'No patches' })).toBeVisible();
  await page.getByRole('button', { name: 'Undo' }).click();
  await repair(page, 'Follow').getByRole('button', { name: 'Apply' }).click();
  await expect(page.getByRole('heading', { name: 'No patch conflicts' })).toBeVisible();

  await page.getByRole('link', { name: 'Review the changes' }).click();
  await region(page, 'Built manifests').getByRole('link', { name: '1 resource changed' }).click();
  await expect(region(page, 'Diff')).toContainText(/metadata.name.*shop.*storefront.*proxy/);
  await audit(page, 'Built changes');
  await user.propose();
  await user.approveAs('v2');

  await openTab(page, 'Manifests');
  await expect(region(page, 'Remote bases')).toContainText('//shop/base');
  await expect(page.locator('.view-lines')).toContainText('‹secret 1›');
  await audit(page, 'Manifests');
  await page.getByRole('button', { name: 'Copy', exact: true }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(/opensesame.*proxy:1.0\n.*app:1.0-fips\n/s);
  const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('d')]);
  expect(await text(await download.createReadStream())).toBe(copied);
  await page.getByRole('button', { name: 'Copy kubectl command' }).click();
  const [, url = ''] = (await page.evaluate(() => navigator.clipboard.readText())).split("'");
  expect(await (await fetch(url)).text()).toBe(copied);
  await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined }));
  await page.keyboard.press('y');
  await expect(page.getByText('copying only over HTTPS')).toBeVisible();
});

test('a slow host is named, a failing patch is fixed by hand, and one that matches nothing is kept', async ({
  page,
  api,
}) => {
  const user = new Console(page);
  const host = createServer().listen(0, '127.0.0.1').unref();
  await once(host, 'listening');
  const address = `http://127.0.0.1:${(host.address() as AddressInfo).port}/service.yaml`;
  const asked = once(host, 'request');
  await api.register('sites');
  const draft = await api.save(await api.create('sites/web/one'), {
    'base/kustomization.yaml': `resources: [web.yaml, "${address}"]\n`,
    'base/web.yaml': WEB['deployment.yaml'],
    'dev/kustomization.yaml': 'resources: [../base]\nnamePrefix: dev-\n',
    'prod/kustomization.yaml': 'resources: [../base]\npatches:\n- {path: flag.yaml, target: {kind: Deployment}}\n',
    'prod/flag.yaml': '# Needed here.\n- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --strict\n',
  });

  await page.goto(`/revisions/${draft.id}/manifests`);
  await expect(page.getByText(`Fetching ${address}`)).toBeVisible();
  const answer = (_request: unknown, response: ServerResponse) => response.end(WEB['service.yaml']);
  host.on('request', answer);
  answer(...((await asked) as [unknown, ServerResponse]));
  await expect(page.getByRole('navigation', { name: 'Resources' })).toContainText('dev-web');
  await page.getByLabel('Overlay').selectOption('prod');
  await expect(page.getByRole('alert').filter({ hasText: 'The build fails' })).toBeVisible();
  await expect(page.getByRole('link', { name: 'Repair' })).toBeVisible();
  await audit(page, 'Failing build');
  await page.getByRole('link', { name: 'Repair' }).click();

  await expect(region(page, 'Target')).toContainText('missing: args/-');
  await expect(repair(page, 'Create args first')).toContainText('Everything builds');
  await audit(page, 'Patch that fails');
  const retype = async (patch: string) => {
    await page.getByRole('textbox', { name: 'Patch: prod/flag.yaml' }).focus();
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.insertText(patch);
  };
  await retype('- {op: remove, path: /spec/paused}');
  await expect(repair(page, 'Your edit')).toContainText('has no paused');
  await retype('- {op: add, path: /spec/paused, value: true}');
  await openTab(page, 'History');
  await page.goBack();
  await page.reload();
  await repair(page, 'Your edit').getByRole('button', { name: 'Discard' }).click();
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(repair(page, 'Your edit')).toContainText('Everything builds');
  await page.keyboard.press('ControlOrMeta+s');
  await expect(page.getByRole('navigation', { name: 'Patches' })).toContainText('Applies to Deployment/web 1 match');

  await api.replace(await api.revision(draft.id), 'prod/kustomization.yaml', 'Deployment', 'CronJob');
  await page.getByRole('button', { name: 'Keep it as it is' }).click();
  await page.getByLabel('Reason').fill('Some sites add jobs.');
  await user.confirm('Waive');
  await expect(page.getByRole('heading', { name: 'No patch conflicts' })).toBeVisible();
  await openTab(page, 'Changes');
  await expect(region(page, 'Checks')).toContainText('Some sites add jobs.');
  await user.propose();
  host.close();
});
