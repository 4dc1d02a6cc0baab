import { test as base, expect } from '@playwright/test';
import type { Client } from '../../support/client';
import { Server } from '../../support/server';

interface Fixtures {
  /** Set with `test.use({ demo: true })`. */
  demo: boolean;
  /** Likewise, settings as in the config file. */
  config: object;
  /** Each test has a server of its own, to which `page.goto('/')` leads. */
  server: Server;
  api: Client;
}

export const test = base.extend<Fixtures>({
  demo: [false, { option: true }],
  config: [{}, { option: true }],
  server: async ({ demo, config }, use) => {
    const server = await Server.start({ demo, config });
    await use(server);
    await server.stop();
    expect(server.log).not.toContain('A request failed');
  },
  api: ({ server }, use) => use(server.api),
  baseURL: ({ server }, use) => use(server.url),
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on(
      'console',
      (message) => void (message.text().includes('Content Security Policy') && faults.push(message.text())),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

export { expect };
