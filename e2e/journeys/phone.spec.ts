import type { Locator, Page } from '@playwright/test';
import { git } from '@veranda/testing';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

test.use({ viewport: { width: 390, height: 800 }, hasTouch: true });

const web = (tag: string, replicas: number) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: ${replicas}
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: example.com/shop/web:${tag}
`;

/** A pane that scrolls sideways would hide from a check of the page's width alone. */
async function expectToFit(page: Page, screen: string) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  const beyond = () =>
    page.evaluate(() =>
      [...document.querySelectorAll('body *')]
        .filter((element) => element.getBoundingClientRect().right > innerWidth + 1)
        .map((element) => element.outerHTML.slice(0, 200)),
    );
  // A notification slides in and out past the edge.
  await expect.poll(beyond, screen).toEqual([]);
}

async function expectOneLine(text: Locator) {
  expect((await text.boundingBox())?.height).toBeLessThan(30);
}

test('on a phone, a change is reviewed and approved, and a rollout is followed', async ({ page, api }) => {
  const user = new Console(page);
  const remote = await api.register('sites', { deployment: true });
  const sites = ['lyon', 'oslo', 'a-site-with-a-name-that-is-longer-than-a-phone-is-wide'];
  await Promise.all(
    sites.map(async (site) => {
      const first = await api.publish(await api.create(`sites/${site}/first`), { 'web.yaml': web('1.4.0', 2) });
      const draft = await api.create(`sites/${site}/next`, { type: 'copy', from: first.id });
      await api.step('propose', await api.save(draft, { 'web.yaml': web('1.5.0', 3) }));
    }),
  );
  const published = () => sites.filter((site) => git(remote, 'show', `main:${site}/web.yaml`).includes('1.5.0'));
  const image = page.getByRole('region', { name: 'Diff' }).getByText('example.com/shop/web:1.5.0');

  await test.step('one site, from the inbox', async () => {
    await page.goto('/');
    const row = page.getByRole('link', { name: /lyon next/ });
    await expect(row).toContainText('web 1.4.0 → 1.5.0 replicas 2 → 3 Deployment/web');
    await expectToFit(page, 'Inbox');
    await row.tap();
    await expectOneLine(image);
    await expect(page.getByRole('region', { name: 'Checks' })).toContainText('Render');
    await expectToFit(page, 'Review');
    await audit(page, 'Review on a phone');
    await user.act('Approve');
    await expectToFit(page, 'Approval');
    await user.confirm('Approve and publish');
    expect(published()).toEqual(['lyon']);
  });

  await test.step('the others together, in stages', async () => {
    await user.goTo('Inbox');
    await page.getByRole('link', { name: 'Review them together' }).tap();
    await expectOneLine(image);
    await expectToFit(page, 'Review together');
    await page.getByRole('button', { name: 'Approve in stages…' }).tap();
    await expect(page.getByRole('group', { name: 'Stage 1' })).toContainText('1 revision');
    await expectToFit(page, 'Stages');
    await user.confirm('Approve and start');
    await expect(page.getByRole('main').getByRole('status').first()).toContainText('waits for');
    await expectToFit(page, 'Rollout');
    expect(published()).toHaveLength(2);
  });
});
