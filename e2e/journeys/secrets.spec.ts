import { expect, type Page, test } from '@playwright/test';
import type { Revision } from '@veranda/api';
import { freePorts } from '@veranda/testing';
import { Client } from '../support/client';
import { IdentityProvider } from '../support/identity-provider';
import { Server } from '../support/server';
import { audit } from './support/audit';

const files = (password: string, size: string) => ({
  'db.yaml': `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: ${password}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: db
data:
  size: ${size}
`,
});

let provider: IdentityProvider;
let server: Server;
let author: Client;
let draft: Revision;

test.beforeAll(async () => {
  const [port] = await freePorts(1);
  const publicUrl = `http://127.0.0.1:${port}`;
  const account = (name: string) => ({ name, email: `${name}@example.com`, email_verified: true });
  provider = await IdentityProvider.start(publicUrl, { author: account('author'), viewer: account('viewer') });
  const roles = [
    { role: 'admin', users: ['author@example.com'] },
    { role: 'viewer', users: ['viewer@example.com'] },
    { role: 'author', users: ['viewer@example.com'], repositories: ['own'] },
  ];
  server = await Server.start({
    config: { publicUrl, signIn: provider.settings, roles },
    flags: ['--port', `${port}`],
  });
  author = new Client(server.url, await provider.idToken('author'));
  await author.register('shop');
  const v1 = await author.publish(await author.create('shop/db/one'), files('hunter-base', 'small'));
  const site = await author.publish(
    await author.create('shop/site/one', { type: 'clone', from: v1.id }),
    files('hunter-site', 'medium'),
  );
  const v2 = await author.publish(
    await author.create('shop/db/two', { type: 'copy', from: v1.id }),
    files('hunter-next', 'large'),
  );
  draft = await author.create('shop/site/two', { type: 'upgrade', from: site.id, to: v2.id });
});
test.afterAll(async () => {
  await server.stop();
  provider.stop();
});

async function signIn(page: Page, account: string, path: string) {
  await page.goto(server.url + path);
  await page.getByLabel('Account').fill(account);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('navigation').first()).toBeVisible();
}

test('a viewer reads files, changes, manifests and conflicts without the secrets', async ({ page }) => {
  await signIn(page, 'viewer', '/');
  for (const path of [
    'shop.db.two/files?path=db.yaml',
    'shop.db.two/changes?view=split',
    'shop.db.two/manifests',
    `${draft.id}/conflicts`,
  ]) {
    await page.goto(`${server.url}/revisions/${path}`);
    await expect(page.getByText('Only authors can see them.')).toBeVisible();
    await expect(page.getByRole('main')).toContainText(/‹secret\s\d›/);
    await expect(page.getByRole('main')).not.toContainText('hunter');
    await expect(page.getByRole('button', { name: /Reveal|Show them|Show secret/ })).toHaveCount(0);
  }
});

test('a viewer who is an author elsewhere is offered a copy only of what holds no secret', async ({ page }) => {
  const plain = await author.publish(await author.create('shop/plain/one'));
  await signIn(page, 'viewer', '/revisions/shop.db.two');
  const more = page.getByRole('button', { name: 'More actions' });
  const clone = page.getByRole('menuitem', { name: /^Clone/ });
  await more.click();
  await expect(clone).toBeDisabled();
  await expect(clone).toContainText('It holds secret values');
  await expect(page.getByRole('menuitem', { name: /^Make a variant/ })).toBeDisabled();
  await page.goto(`${server.url}/revisions/${plain.id}/files`);
  await expect(page.getByRole('treeitem', { name: /Kptfile/ })).toBeVisible();
  await more.click();
  await expect(clone).toBeEnabled();
});

test('the workbench masks secrets until an author asks, and resolves them without a stand-in', async ({ page }) => {
  await signIn(page, 'author', `/revisions/${draft.id}/conflicts`);
  const conflict = page.getByRole('region', { name: 'Conflict', exact: true });
  const result = conflict.getByRole('region', { name: 'Result' });
  await expect(conflict).toContainText('Reveal them to type a result.');
  await expect(conflict).toContainText(/‹secret\s\d›/);
  await expect(page.getByRole('main')).not.toContainText('hunter');
  await audit(page, 'A conflict in a Secret');
  await page.keyboard.press('v');
  await expect(conflict).toContainText('hunter-next');
  await expect(result).toContainText('hunter-site');
  await page.keyboard.press('l');

  // The next one is no secret, but its file holds one.
  await expect(result).toContainText('medium');
  await expect(conflict.getByRole('button', { name: 'Reveal them' })).toBeVisible();
  await page.keyboard.press('u');
  await expect.poll(async () => (await author.revision(draft.id)).hasConflicts).toBe(false);
  expect((await author.files(draft))['db.yaml']).toMatch(/password: hunter-site.*size: large/s);
});
