import { expect, type Page, test } from '@playwright/test';
import { bareRepository, freePorts } from '@veranda/testing';
import { Client } from '../support/client';
import { IdentityProvider } from '../support/identity-provider';
import { Server } from '../support/server';
import { configMapYaml } from '../support/variants';
import { audit } from './support/audit';
import { Console } from './support/console';
import { editorOf, save, saveButton } from './support/editor';

const manyGroups = Array.from({ length: 400 }, (_, index) => `mailing-list-${index}`);
const ACCOUNTS = {
  admin: { name: 'Platform admin', email: 'admin@example.com', email_verified: true },
  author: { name: 'Site author', email: 'author@example.com', groups: [...manyGroups, 'site-teams'] },
  newcomer: { name: 'Newcomer', email: 'new@example.com' },
  claimant: { name: 'Claimant', email: 'admin@example.com' },
  impostor: { email: 'admin@example.com', email_verified: false },
};

let provider: IdentityProvider;
let server: Server;
let replica: Server;
let admin: Client;

test.describe.configure({ mode: 'serial' });

test.beforeAll(async () => {
  const [port] = await freePorts(1);
  const publicUrl = `http://127.0.0.1:${port}`;
  provider = await IdentityProvider.start(publicUrl, ACCOUNTS);
  const config = {
    publicUrl,
    signIn: provider.settings,
    control: { url: bareRepository() },
    separateApprover: true,
    roles: [
      { role: 'admin', users: ['Admin@example.com'] },
      { role: 'author', groups: ['site-teams'], repositories: ['sites'] },
    ],
  };
  [server, replica] = await Promise.all([
    Server.start({ config, flags: ['--port', `${port}`] }),
    Server.start({ config }),
  ]);
  admin = new Client(server.url, await provider.idToken('admin'));
  await admin.register('sites');
});

test.afterAll(async () => {
  await Promise.all([server.stop(), replica.stop()]);
  provider.stop();
});

async function signIn(page: Page, account: string, path = '/') {
  await page.context().clearCookies();
  await page.goto(server.url + path);
  await page.getByLabel('Account').fill(account);
  await page.keyboard.press('Enter');
}

test('an author proposes, someone else approves, and the activity says who', async ({ page }) => {
  const user = new Console(page);
  const { id } = await new Client(server.url, await provider.idToken('author')).create('sites/edge/first');
  const approve = page.getByRole('button', { name: 'Approve', exact: true });

  await signIn(page, 'author', `/revisions/${id}/changes`);
  await expect(page).toHaveURL(`${server.url}/revisions/${id}/changes`);
  await user.propose();
  await expect(approve).toHaveAccessibleDescription('This needs the role approver in sites.');

  await test.step('the session is out of reach of scripts and other sites, and holds on every replica', async () => {
    expect(await page.evaluate(() => document.cookie)).toBe('');
    const [cookie, ...others] = await page.context().cookies(server.url);
    expect({ cookie, others }).toMatchObject({ cookie: { httpOnly: true, sameSite: 'Lax' }, others: [] });
    const Cookie = `${cookie!.name}=${cookie!.value}`;
    const ask = async (path: string, headers: object, method = 'GET') =>
      (await fetch(`${replica.url}/api/v1${path}`, { method, headers: { Cookie, ...headers } })).json();
    expect(await ask('/session', {})).toMatchObject({ user: { name: 'Site author' }, role: 'author' });
    expect(await ask('/session', { Cookie: `${Cookie.slice(0, -8)}AAAAAAAA` })).toMatchObject({ status: 401 });
    const refresh = (headers: object) => ask('/repositories/sites/refresh', headers, 'POST');
    expect(await refresh({ Origin: server.url })).toMatchObject({ name: 'sites' });
    expect(await refresh({ Origin: provider.issuer })).toMatchObject({ code: 'foreign-origin' });
    expect(await refresh({})).toMatchObject({ code: 'foreign-origin' });
  });

  await page.getByRole('button', { name: 'Site author' }).click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await expect(page.getByRole('heading', { name: 'Signed out' })).toBeVisible();
  expect((await page.request.get(`${server.url}/api/v1/session`)).status()).toBe(401);
  await page.goBack();
  await expect(page.getByText(/Your session has ended|You have signed out/)).toBeVisible();
  await expect(page.getByText('Site author')).toBeHidden();

  await signIn(page, 'admin', `/revisions/${id}/changes`);
  await user.approveAs('v1');
  await page.getByRole('button', { name: 'Platform admin' }).click();
  await page.getByRole('menuitem', { name: 'Activity' }).click();
  await expect(page.getByRole('row', { name: /sites\.edge\.first/ })).toHaveText([
    /Platform adminApprove/,
    /Site authorPropose/,
    /Site authorCreate/,
  ]);
  await audit(page, 'Activity');

  await page.context().clearCookies();
  await server.restart();
  await expect(page.getByText('Your session has ended')).toBeVisible();
});

test('unsaved edits wait for their person, whoever uses the browser meanwhile', async ({ page, context }) => {
  const { id } = await admin.save(await admin.create('sites/shared/first'), { NOTES: 'Saved\n' });
  const address = `/revisions/${id}/files?path=NOTES&line=1`;
  const text = (tab: Page) => editorOf(tab, 'NOTES').locator('.view-lines');
  await signIn(page, 'author', address);
  await expect(page.getByRole('textbox', { name: 'NOTES' })).toBeFocused();
  await page.keyboard.insertText('Private ');
  await expect(saveButton(page)).toBeEnabled();

  await test.step("a page that has not heard of the next person saves nothing in that one's name", async () => {
    const other = await context.newPage();
    await signIn(other, 'admin', '/auth/sign-in?next=/logo.svg');
    await other.waitForURL('**/logo.svg');
    await page.evaluate(() =>
      [...document.querySelectorAll('button')].find((it) => it.textContent === 'Save')?.click(),
    );
    await expect(page.getByRole('heading', { name: 'Someone else has signed in' })).toBeVisible();
    expect((await admin.files({ id })).NOTES).toBe('Saved\n');
    await audit(page, 'Someone else');

    await page.getByRole('button', { name: 'Continue as them' }).click();
    await expect(text(page)).toHaveText('Saved');
    await expect(saveButton(page)).toHaveAccessibleDescription('Everything is saved');
    await other.goto(server.url);
    await other.getByRole('button', { name: 'Platform admin' }).click();
    await other.getByRole('menuitem', { name: 'Sign out' }).click();
    await expect(page.getByRole('heading', { name: 'You have signed out' })).toBeVisible();
    // Closing a page in the middle of a navigation can hang.
    await other.waitForURL('**/auth/signed-out*');
    await other.close();
  });

  await signIn(page, 'author', address);
  await expect(text(page)).toHaveText('Private Saved');
  await save(page);
  expect((await admin.files({ id })).NOTES).toBe('Private Saved\n');
});

test('the copied kubectl command needs no other credential', async ({ page, context }) => {
  const { id } = await admin.save(await admin.create('sites/applied/first'), {
    'a.yaml': configMapYaml('applied', {}),
  });
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await signIn(page, 'author', `/revisions/${id}/manifests`);
  await page.getByRole('button', { name: 'Copy kubectl command' }).click();
  await expect(page.getByText('Its link works for 15 minutes')).toBeVisible();
  const [, link = ''] =
    /^kubectl apply -f '([^',]+)'$/.exec(await page.evaluate(() => navigator.clipboard.readText())) ?? [];
  expect(await (await fetch(link)).text()).toContain('name: applied');
});

test('two tabs sign in side by side', async ({ page, context }) => {
  const other = await context.newPage();
  await page.goto(`${server.url}/packages`);
  await other.goto(`${server.url}/repositories`);
  for (const [tab, heading] of [
    [page, 'Packages'],
    [other, 'Repositories'],
  ] as const) {
    await tab.getByLabel('Account').fill('admin');
    await tab.keyboard.press('Enter');
    await expect(tab.getByRole('heading', { name: heading, level: 1 })).toBeVisible();
  }
});

test('whoever cannot be let in is told why', async ({ page }) => {
  await signIn(page, 'newcomer', `/auth/sign-in?next=${encodeURIComponent(provider.issuer)}`);
  await expect(page.getByText('You have no role yet')).toBeVisible();
  await expect(page).toHaveURL(`${server.url}/`);
  await signIn(page, 'claimant');
  await expect(page.getByText('does not say that it has verified admin@example.com')).toBeVisible();
  await audit(page, 'No role');
  await signIn(page, 'impostor');
  await expect(page.getByText('has not verified admin@example.com')).toBeVisible();
  await signIn(page, 'unknown');
  await expect(page.getByText('Signing in did not succeed: no such account')).toBeVisible();
  await page.goto(`${server.url}/auth/callback?code=stolen&state=guessed`);
  await expect(page.getByText('was not begun in this browser')).toBeVisible();

  const [header, , signature] = (await provider.idToken('newcomer')).split('.');
  const forged = [header, (await provider.idToken('admin')).split('.')[1], signature].join('.');
  const faults = [{ aud: 'another-app' }, { iss: 'https://id.invalid' }, { exp: 1 }];
  for (const token of ['guess', forged, ...(await Promise.all(faults.map((it) => provider.idToken('admin', it))))]) {
    await expect(new Client(server.url, token).call('GET /session')).rejects.toMatchObject({
      document: { code: 'bad-token' },
    });
  }
});
