import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder, scratchFolder } from '@veranda/testing';
import { Server } from '../support/server';
import { audit } from './support/audit';
import { test as base, expect } from './support/fixtures';

const test = base.extend<{ host: string }>({
  // A private repository, served as plain files.
  host: async ({ demo: _demo }, use) => {
    const remote = bareRepository();
    pushFolder(
      remote,
      'web',
      filesFromTexts({ Kptfile: 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: web}' }),
    );
    git(remote, 'update-server-info');
    const host = createServer(({ url = '', headers }, response) => {
      if (headers.authorization !== `Basic ${btoa('x-access-token:platform-token')}`) response.writeHead(401).end();
      else
        readFile(join(dirname(remote), url.replace(/^\/platform|\?.*/g, ''))).then(
          (content) => response.end(content),
          () => response.writeHead(404).end(),
        );
    });
    await once(host.listen(0, '127.0.0.1'), 'listening');
    await use(`http://127.0.0.1:${(host.address() as AddressInfo).port}`);
    host.close();
  },
  server: async ({ host }, use) => {
    const credentials = ['payments', 'platform'].map((name) => {
      const tokenFile = join(scratchFolder(), 'token');
      writeFileSync(tokenFile, `${name}-token`);
      return { name, url: `${host}/${name}`, tokenFile };
    });
    const server = await Server.start({ config: { credentials } });
    await use(server);
    await server.stop();
  },
});

test('registers a private repository with a credential chosen by name', async ({ page, host }) => {
  await page.goto('/');
  await page.getByRole('link', { name: 'Register a repository' }).click();
  const form = page.getByRole('dialog');
  const credential = form.getByLabel('Credential');
  const registerWith = async (name: string) => {
    await credential.click();
    await page.getByRole('option', { name: new RegExp(`^${name}`) }).click();
    await form.getByRole('button', { name: 'Register' }).click();
  };

  await expect(credential).toHaveValue('None');
  await form.getByLabel('Address').fill(`${host}/platform/remote.git`);
  await expect(credential).toHaveValue('platform');
  await audit(page, 'Register with a credential');

  await registerWith('None');
  await expect(form.getByRole('alert')).toContainText('choose a credential');
  await registerWith('payments');
  await expect(form.getByRole('alert')).toContainText(`only for addresses under ${host}/payments`);
  await registerWith('platform');
  await expect(page.getByText('Registered remote, with 1 package.')).toBeVisible();
  await expect(page.getByTitle('Signs in with the credential platform')).toBeVisible();
});
