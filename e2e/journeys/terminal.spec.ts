import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page, test } from '@playwright/test';
import { bareRepository, freePorts, git, hasProgram, pushEdit } from '@veranda/testing';
import { IdentityProvider } from '../support/identity-provider';
import { Server } from '../support/server';
import { Terminal } from '../support/terminal';
import { configMapYaml, repositoryYaml, variantYaml } from '../support/variants';

const ACCOUNTS = {
  lead: { name: 'Platform lead', email: 'lead@example.com', email_verified: true },
  author: { name: 'Site author', email: 'author@example.com', email_verified: true },
};
const LOGINS = '.config/veranda/logins.json';

let provider: IdentityProvider;
let server: Server;

test.skip(!hasProgram('script', 'bash'), 'It needs a pseudo-terminal.');

test.beforeEach(async () => {
  const [port] = await freePorts(1);
  const publicUrl = `http://127.0.0.1:${port}`;
  provider = await IdentityProvider.start(publicUrl, ACCOUNTS);
  const roles = [
    { role: 'admin', users: ['lead@example.com'] },
    { role: 'author', users: ['author@example.com'] },
  ];
  const config = { publicUrl, signIn: provider.settings, roles, separateApprover: true };
  server = await Server.start({ config, flags: ['--port', `${port}`] });
});

test.afterEach(async () => {
  await server.stop();
  provider.stop();
});

async function allow(page: Page, address: string, account: keyof typeof ACCOUNTS) {
  await page.context().clearCookies();
  await page.goto(address);
  await page.getByLabel('Account').fill(account);
  await page.keyboard.press('Enter');
  await expect(page.getByText(`A terminal asks to act as ${ACCOUNTS[account].name}`)).toBeVisible();
  await page.getByRole('button', { name: 'Allow' }).click();
}

async function logIn(page: Page, account: keyof typeof ACCOUNTS) {
  const terminal = new Terminal();
  const login = terminal.start(`veranda login ${server.url}`);
  await allow(page, await login.sees(/(http\S+sign-in\S+)\s/), account);
  await expect(page.getByText('You can close this tab')).toBeVisible();
  expect(await login.ended).toMatchObject({ code: 0, stdout: expect.stringContaining(ACCOUNTS[account].email) });
  return terminal;
}

test('two people take a blueprint to its sites, and upgrade them in stages, from their terminals', async ({ page }) => {
  const [lead, author] = [await logIn(page, 'lead'), await logIn(page, 'author')];
  const sites = bareRepository();
  lead.write({
    'repositories.yaml': [repositoryYaml('blueprints', bareRepository()), repositoryYaml('sites', sites)].join('---\n'),
  });
  expect(await lead.out('veranda apply -f repositories.yaml --plan')).toContain('Repository/sites would be created');
  expect(await lead.out('veranda get repositories -o name')).toBe('');
  await author.out(`veranda apply -f ${lead.home}/repositories.yaml`, 1);
  await lead.out('veranda apply -f repositories.yaml');

  await author.out('veranda pull "$(veranda draft blueprints/web first --empty)" web');
  author.folder = 'web';
  author.write({ 'web.yaml': configMapYaml('web', { size: 'small', colour: 'red', mode: 'plain' }) });
  await author.out('veranda push && veranda propose -m "The first"');
  await author.out('veranda approve --yes', 1);
  const doubt = lead.start('veranda approve blueprints.web.first');
  await doubt.sees(/\+ {2}size: small[\s\S]*\[y\/N\]/);
  doubt.type('n');
  expect((await doubt.ended).code).toBe(1);
  await lead.out('veranda reject blueprints.web.first -m "Not red"');
  author.replace('web.yaml', 'red', 'green');
  await author.out('veranda push && veranda propose');
  const approval = lead.start('veranda approve blueprints.web.first');
  await approval.sees(/\+ {2}colour: green[\s\S]*\[y\/N\]/);
  approval.type('y');
  await approval.sees(/blueprints.web.first published as v1/);

  const upstream = { repo: 'blueprints', package: 'web', revision: 1 };
  for (const name of ['east', 'north', 'west'])
    author.write({
      [`../variants/${name}.yaml`]: variantYaml(name, { upstream, downstream: { repo: 'sites', package: name } }),
    });
  await author.out('veranda apply -f ../variants --wait && veranda propose --all-sites --yes');
  await lead.out('veranda approve --all-sites --yes');
  for (const site of ['north', 'west']) pushEdit(sites, `${site}/web.yaml`, 'small', 'huge');

  author.replace('web.yaml', 'small', 'medium');
  author.replace('web.yaml', 'plain', 'strict');
  await author.out('veranda push --to "$(veranda draft blueprints/web second)" && veranda propose');
  await lead.out('veranda approve blueprints.web.second --yes');
  await expect.poll(() => author.out('veranda get packages -r sites')).toMatch(/north.main[\s\S]*west.main/);
  await author.out('veranda upgrade --to blueprints.web.second --all-sites --yes --wait', 2);
  const { items } = JSON.parse(await author.out('veranda conflicts --all-sites -o json'));
  expect(items).toMatchObject([{ conflict: { field: 'data.size' }, revisions: { length: 2 } }]);
  const resolving = author.start('veranda resolve --all-sites');
  await resolving.sees(/\[s\]kip\?/);
  resolving.type('l');
  expect((await resolving.ended).code).toBe(0);
  await author.out('veranda propose --all-sites --yes');

  const held = (site: string) =>
    git(sites, 'show', `main:${site}/web.yaml`)
      .match(/(?<=(size|mode): )\w+/g)
      ?.join();
  const start = 'veranda rollout start --all-sites --title Strict --stage canary:33% --stage rest --yes --wait';
  expect(await lead.out(start, 2)).toContain('The same change is in 1 other');
  expect(['east', 'north', 'west'].map(held)).toEqual(['medium,strict', 'huge,plain', 'huge,plain']);
  const id = await lead.out('veranda get rollouts -o name');
  await lead.out(`veranda rollout continue ${id} --yes --wait`, 2);
  await lead.out(`veranda rollout continue ${id} --yes --wait`);
  expect(['east', 'north', 'west'].map(held)).toEqual(['medium,strict', 'huge,strict', 'huge,strict']);

  await author.out('veranda edit field ConfigMap data.mode open --in "sites/*st" -w open --yes --wait');
  await author.out('veranda propose -w open --yes');
  await lead.out('veranda approve -w open --yes');
  expect(['east', 'north', 'west'].map(held)).toEqual(['medium,open', 'huge,strict', 'huge,open']);
  expect(git(sites, 'log', '--format=%ae', '-1', 'main')).toBe('lead@example.com');
});

test('a code signs in only the terminal that asked for it, until it logs out', async ({ page }) => {
  const [own, other] = [new Terminal(), new Terminal()];
  expect((await own.run(`veranda whoami --server ${server.url}`)).stderr).toContain(`veranda login ${server.url}`);
  const logins = [other, own].map((terminal) => terminal.start(`veranda login ${server.url} --no-browser`));
  const address = await logins[1]!.sees(/(http\S+sign-in\S+)\s/);
  await allow(page, address, 'author');
  const code = await page.getByLabel('Code').innerText();
  for (const login of logins) {
    await login.sees(/Paste the code/);
    login.type(code);
  }
  expect((await Promise.all(logins.map(({ ended }) => ended))).map((it) => it.code)).toEqual([1, 0]);
  await other.out(`VERANDA_TOKEN=veranda_${code} veranda whoami --server ${server.url}`, 1);
  expect(statSync(join(own.home, LOGINS)).mode & 0o077).toBe(0);

  const copy = `VERANDA_SERVER=${server.url} VERANDA_TOKEN=${JSON.parse(own.read(LOGINS))[0].token} veranda whoami`;
  expect(await other.out(copy)).toContain('Site author <author@example.com>');
  await own.out('veranda logout');
  expect(own.read(LOGINS)).not.toContain('veranda_');
  await other.out(copy, 1);
  expect((await page.request.get(`${server.url}/api/v1/session`)).status()).toBe(200);
});
