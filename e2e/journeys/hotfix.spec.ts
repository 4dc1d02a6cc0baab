import { type Browser, expect, type Page, test } from '@playwright/test';
import { readFolder } from '@veranda/store/folder';
import {
  bareRepository,
  Checkout,
  corpusPath,
  freePorts,
  git,
  hasCorpus,
  pushEdit,
  pushFolder,
} from '@veranda/testing';
import { Client } from '../support/client';
import { IdentityProvider } from '../support/identity-provider';
import { Server } from '../support/server';
import { Console } from './support/console';

const ACCOUNTS = {
  author: { name: 'Site author', email: 'author@example.com', email_verified: true },
  approver: { name: 'Platform admin', email: 'admin@example.com', email_verified: true },
};

let provider: IdentityProvider;
let server: Server;

test.skip(() => !hasCorpus(), 'VERANDA_CORPUS is not set');

test.beforeAll(async () => {
  const [port] = await freePorts(1);
  const publicUrl = `http://127.0.0.1:${port}`;
  provider = await IdentityProvider.start(publicUrl, ACCOUNTS);
  const roles = [
    { role: 'admin', users: [ACCOUNTS.approver.email] },
    { role: 'author', users: [ACCOUNTS.author.email] },
  ];
  const config = { publicUrl, signIn: provider.settings, separateApprover: true, roles };
  server = await Server.start({ config, flags: ['--port', `${port}`] });
});

test.afterAll(async ({ browser }) => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  await server?.stop();
  provider?.stop();
});

async function signIn(browser: Browser, account: keyof typeof ACCOUNTS): Promise<[Page, Console]> {
  const page = await (await browser.newContext()).newPage();
  await page.goto(server.url);
  await page.getByLabel('Account').fill(account);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: ACCOUNTS[account].name })).toBeVisible();
  return [page, new Console(page)];
}

test('a hotfix outlives an upgrade and its roll back, between two people and a colleague with git', async ({
  browser,
}) => {
  const [catalog, sites] = [bareRepository(), bareRepository()];
  pushFolder(catalog, 'catalog', readFolder(corpusPath('packages', 'gcp-blueprints', 'catalog')), 'catalog/bucket/v1');
  const admin = new Client(server.url, await provider.idToken('approver'));
  await admin.register('catalog', { url: catalog });
  await admin.register('sites', { url: sites, deployment: true });
  const [[page, author], [reviewPage, approver]] = [await signIn(browser, 'author'), await signIn(browser, 'approver')];
  const deployed = () => git(sites, 'show', 'main:logs/bucket.yaml');
  const approveAs = async (revision: string) => {
    const workspace = await page.getByRole('heading', { level: 1 }).innerText();
    await approver.goTo('Inbox');
    await reviewPage
      .getByRole('region', { name: 'Proposals to review' })
      .getByRole('link', { name: workspace })
      .click();
    await approver.approveAs(revision);
    await expect(page.getByRole('heading', { name: revision, exact: true })).toBeVisible();
  };

  await test.step('clone, edit and publish', async () => {
    await author.openPackage('catalog', 'catalog/bucket');
    await page.getByRole('link', { name: 'v1', exact: true }).click();
    await expect(page.getByRole('heading', { name: 'v1', exact: true })).toBeVisible();
    await author.cloneInto('sites', 'logs');
    await author.replace('bucket.yaml', 'us-central1', 'europe-west1');
    await author.save();
    await author.propose();
    await approveAs('v1');
  });

  await test.step('a hotfix with git, and a blueprint that puts a setter on the edited field', async () => {
    pushEdit(sites, 'logs/bucket.yaml', 'enabled: false', 'enabled: true');
    const upstream = new Checkout(catalog);
    const [bucket, setters] = ['catalog/bucket/bucket.yaml', 'catalog/bucket/setters.yaml'];
    upstream.commit({
      [bucket]: upstream
        .read(bucket)!
        .replace('us-central1', '$& # kpt-set: ${location}')
        .replace('LevelAccess: true', 'LevelAccess: false'),
      [setters]: `${upstream.read(setters)}  location: us-central1\n`,
    });
    upstream.git('push', '--quiet', 'origin', 'HEAD', 'HEAD:refs/tags/catalog/bucket/v2');
    await admin.call('POST /repositories/:name/refresh', { params: { name: 'catalog' } });
    await expect(page.getByText('The branch main differs from v1.')).toBeVisible();
  });

  await test.step("upgrade from v1, and put the site's value into the setter", async () => {
    await author.act('Upgrade');
    await expect(page.getByRole('dialog')).toContainText('europe-west1');
    await author.confirm('Create upgrade draft');
    await expect(page.getByText(/^0 of 1 /)).toBeVisible();
    await page.getByRole('button', { name: 'Put the value into the setter location' }).dblclick();
    await expect(page.getByRole('heading', { name: /^All conflicts are / })).toBeVisible();
    await author.propose();
  });

  await test.step("set aside what a colleague's commit changes outside the package, and approve", async () => {
    const branch = git(sites, 'branch', '--list', '--format=%(refname:short)', 'proposed/*');
    const colleague = new Checkout(sites).switchTo(branch);
    colleague.commit({ 'docs/logs.md': 'The bucket for logs.\n' });
    colleague.push();
    await expect(page.getByText('docs/logs.md').first()).toBeVisible();
    await page.getByRole('button', { name: 'Set aside' }).dblclick();
    await expect(page.getByRole('region', { name: 'History', exact: true })).toContainText('set-aside/logs/');
    await approveAs('v2');
    expect(deployed()).toMatch(/location: europe-west1 # kpt-set[\s\S]*LevelAccess: false[\s\S]*enabled: true/);
    expect(git(sites, 'show', 'main:logs/setters.yaml')).toContain('location: europe-west1');
  });

  await test.step('roll back to v1 after a second hotfix', async () => {
    pushEdit(sites, 'logs/bucket.yaml', 'force-destroy: "false"', 'force-destroy: "true"');
    await author.openPackage('sites', 'logs');
    await page.getByRole('link', { name: 'v1', exact: true }).first().click();
    await expect(page.getByRole('heading', { name: 'v1', exact: true })).toBeVisible();
    await author.act('Roll back to this');
    await expect(page.getByRole('dialog')).toContainText('uniformBucketLevelAccess');
    await expect(page.getByLabel('Approve it too')).toBeHidden();
    await author.confirm('Propose to roll back');
    await expect(page.getByRole('heading', { name: 'back-to-v1', exact: true })).toBeVisible();
    await approveAs('v3');
    expect(deployed()).toMatch(
      /destroy: "true"[\s\S]*location: europe-west1\n[\s\S]*LevelAccess: true[\s\S]*enabled: true/,
    );
    expect(git(sites, 'show', 'main:logs/Kptfile')).toContain('ref: catalog/bucket/v1');
  });
});
