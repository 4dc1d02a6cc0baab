import type { Page } from '@playwright/test';
import type { Revision } from '@veranda/api';
import type { Client } from '../support/client';
import { expectLevel } from './support/editor';
import { expect, test } from './support/fixtures';

const app = (replicas: number, memory: string, port: number, image = 'web:1') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: ${replicas}
  template:
    spec:
      containers:
        - name: app
          image: ${image}
          ports:
            - name: http
              containerPort: 80
              hostPort: ${port}
          resources:
            limits:
              memory: ${memory}
`;

type Update = (draft: Revision) => Promise<Record<string, string>>;

/** A site that changed three fields which its blueprint then changed too. */
async function outdatedSite(api: Client, update: Update = async () => ({ 'app.yaml': app(2, '512Mi', 82, 'web:2') })) {
  await Promise.all([api.register('blueprints'), api.register('sites')]);
  const v1 = await api.publish(await api.create('blueprints/web/one'), { 'app.yaml': app(1, '256Mi', 80) });
  const site = await api.publish(await api.create('sites/edge/one', { type: 'clone', from: v1.id }), {
    'app.yaml': app(5, '1Gi', 85),
  });
  const next = await api.create('blueprints/web/two', { type: 'copy', from: v1.id });
  const v2 = await api.publish(next, await update(next));
  return { site, v2 };
}

async function openUpgrade(page: Page, api: Client, update?: Update) {
  const { site, v2 } = await outdatedSite(api, update);
  const draft = await api.create('sites/edge/upgrade', { type: 'upgrade', from: site.id, to: v2.id });
  await page.goto(`/revisions/${draft.id}/conflicts`);
  await expect(page.getByText('0 of 3 resolved')).toBeVisible();
  return draft;
}

const saved = (page: Page) => expect(page.getByText('Saved', { exact: true })).toBeVisible();
const finished = (page: Page) =>
  expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();

test('an upgrade is previewed, resolved across a reload and a restart, and proposed', async ({ page, api, server }) => {
  const { site } = await outdatedSite(api);
  await page.goto(`/revisions/${site.id}/files`);
  await page.getByRole('button', { name: 'Upgrade' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByRole('button', { name: 'Upgrade', exact: true })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('Upstream raised the memory limit to 512Mi; this site set 1Gi');
  await expect(dialog.getByRole('region', { name: 'Taken from upstream' })).toContainText('web:2');
  await dialog.getByRole('button', { name: 'Create upgrade draft' }).click();

  await expect(page.getByRole('region', { name: 'Upstream', exact: true })).toContainText(/web v2.*Changed by Tester/);
  const replicas = (count: number) => page.locator('.view-line', { hasText: `replicas: ${count}` });
  await expectLevel(replicas(2), replicas(5));
  await page.getByRole('button', { name: 'Keep this site' }).click();
  await saved(page);
  await page.reload();
  await expect(page.getByText('1 of 3 resolved')).toBeVisible();
  await page.keyboard.press('u');
  await expect(page.getByText('2 of 3 resolved')).toBeVisible();
  await saved(page);
  await server.restart();
  await page.reload();
  await expect(page.getByText('2 of 3 resolved')).toBeVisible();

  const result = page.getByRole('region', { name: 'Result' });
  await result.getByRole('button', { name: 'Edit' }).click();
  await page.keyboard.insertText('a: b: c');
  await expect(result.getByRole('list', { name: 'Problems' })).toContainText('cannot be used');
  await expect(result.getByRole('button', { name: 'Use this result' })).toBeDisabled();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText('768Mi # agreed');
  await page.reload();
  await expect(result.getByRole('status')).toHaveText('Valid');
  await page.keyboard.press('ControlOrMeta+Enter');

  await finished(page);
  await expect(page.getByText('Renders cleanly').first()).toBeVisible();
  await expect(page.getByRole('article', { name: 'app.yaml' })).toContainText('768Mi');
  await page.getByRole('button', { name: 'Propose' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Propose' }).click();
  await expect(page.getByRole('button', { name: 'Approve' })).toBeVisible();
  expect((await api.files({ id: 'sites.edge.upgrade-to-v2' }))['app.yaml']).toContain(
    app(5, '768Mi # agreed', 82, 'web:2').split('spec:\n  r')[1],
  );
});

test('quick choices queue, and undo works even once the merge is closed', async ({ page, api }) => {
  const draft = await openUpgrade(page, api);
  await page.keyboard.type('ulu');
  await finished(page);
  expect((await api.files(draft))['app.yaml']).toMatch(/replicas: 2[\s\S]*hostPort: 85[\s\S]*memory: 512Mi/);

  await page.keyboard.press('z');
  await expect(page.getByText('2 of 3 resolved')).toBeVisible();
  await saved(page);
  await page.keyboard.type('kr');
  await expect(page.getByText('1 of 3 resolved')).toBeVisible();
  await page.getByRole('button', { name: /merged cleanly/ }).click();
  await expect(page.getByRole('region', { name: 'Taken from upstream' })).toContainText('web:2');

  await page.keyboard.press('j');
  await page.getByRole('button', { name: 'Resolve several' }).click();
  await page.getByRole('menuitem', { name: 'Keep this site in the whole file' }).click();
  await finished(page);
  expect((await api.files(draft))['app.yaml']).toMatch(/replicas: 2[\s\S]*hostPort: 85[\s\S]*memory: 1Gi/);
});

test('a strategy that discards local edits shows them, and asks first', async ({ page, api }) => {
  const { site } = await outdatedSite(api);
  const draft = await api.create('sites/edge/reset', { type: 'copy', from: site.id });
  await page.goto(`/revisions/${draft.id}/files?action=upgrade`);
  const dialog = page.getByRole('dialog');
  const upgrade = dialog.getByRole('button', { name: 'Upgrade this draft' });
  await dialog.getByLabel('Strategy').selectOption('force-delete-replace');
  await expect(dialog.getByRole('region', { name: 'Local edits that would be lost' })).toContainText('1Gi');
  await expect(upgrade).toBeDisabled();
  await dialog.getByRole('checkbox', { name: /Discard \d local edits/ }).check();
  await upgrade.click();
  await expect(page).toHaveURL(/\/changes$/);
  expect((await api.files(draft))['app.yaml']).toContain('memory: 512Mi');
});

test('two people who save the same field resolve it by who saved what', async ({ page, api }) => {
  await api.register('sites');
  const draft = await api.save(await api.create('sites/edge/one'), { 'app.yaml': app(1, '256Mi', 80) });
  await page.goto(`/revisions/${draft.id}/files?path=app.yaml&line=6`);
  await expect(page.getByRole('textbox', { name: 'app.yaml' })).toBeFocused();
  await page.keyboard.press('End');
  await page.keyboard.type('0');
  await api.save(draft, { 'app.yaml': app(3, '1Gi', 80) });
  await page.keyboard.press('ControlOrMeta+s');

  await expect(page.getByRole('dialog')).toContainText(
    /Tester \(first save\) raised .* to 3; Tester \(second save\) set 10/,
  );
  await page.getByRole('button', { name: 'Save and resolve conflicts' }).click();
  await expect(page.getByRole('button', { name: 'Keep the edit by Tester (first save)' })).toBeVisible();
  await page.getByRole('button', { name: 'Keep the edit by Tester (second save)' }).click();
  await finished(page);
  expect((await api.files(draft))['app.yaml']).toBe(app(10, '1Gi', 80));
});

test('a stale draft is brought up to date with what was published', async ({ page, api }) => {
  await api.register('sites');
  const v1 = await api.publish(await api.create('sites/edge/one'), { 'app.yaml': app(1, '256Mi', 80) });
  const copy = (name: string) => api.create(`sites/edge/${name}`, { type: 'copy', from: v1.id });
  const draft = await api.save(await copy('slow'), { 'app.yaml': app(4, '256Mi', 84) });
  await api.publish(await copy('quick'), { 'app.yaml': app(2, '1Gi', 80) });

  await page.goto(`/revisions/${draft.id}/changes`);
  await page.getByRole('button', { name: 'Bring up to date' }).click();
  await expect(page.getByRole('button', { name: 'Keep this draft' })).toBeVisible();
  await page.getByRole('button', { name: 'Take published' }).click();
  await finished(page);
  expect((await api.files(draft))['app.yaml']).toBe(app(2, '1Gi', 84));
});

test('a hand edit that a new setter would overwrite goes into the setter', async ({ page, api }) => {
  const draft = await openUpgrade(page, api, async (next) => {
    const { Kptfile } = await api.files(next);
    return {
      Kptfile: `${Kptfile}pipeline:\n  mutators:\n    - image: apply-setters:v0.2.0\n      configMap: {count: "3"}\n`,
      'app.yaml': app(1, '512Mi', 82).replace('replicas: 1', 'replicas: 1 # kpt-set: ${count}'),
    };
  });
  const result = page.getByRole('region', { name: 'Result' });
  await page.getByRole('button', { name: /the setter count would make it 3/ }).click();
  await expect(result).toContainText('3 # kpt-set');
  await page.getByRole('button', { name: 'Put the value into the setter count' }).dblclick();
  await saved(page);
  await expect(page.getByText('1 of 3 resolved')).toBeVisible();
  // A key that is held repeats.
  await page.keyboard.down('u');
  await page.keyboard.down('u');
  await page.keyboard.up('u');
  await saved(page);
  await expect(page.getByText('2 of 3 resolved')).toBeVisible();

  // Typing over a resolved conflict, and then resolving the last one.
  await page
    .getByRole('button', { name: /the setter count/ })
    .first()
    .click();
  await expect(result).toContainText('5 # kpt-set');
  await result.getByRole('button', { name: 'Edit' }).click();
  await page.keyboard.insertText('8');
  await page.getByRole('button', { name: /memory limit/ }).click();
  await page.getByRole('button', { name: 'Keep this site' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Keep editing' }).click();
  await page.getByRole('button', { name: /Typed, not used/ }).click();
  await result.getByRole('button', { name: 'Use this result' }).click();
  await expect(page.getByRole('heading', { name: /memory limit/ })).toBeVisible();
  await page.getByRole('button', { name: 'Keep this site' }).click();
  await finished(page);
  const files = await api.files(draft);
  expect(files.Kptfile).toContain('{count: "8"}');
  expect(files['app.yaml']).toMatch(/replicas: 8 # kpt-set[\s\S]*hostPort: 82[\s\S]*memory: 1Gi/);
});

test('a typed result stays in sight when someone else closes the merge', async ({ page, api }) => {
  const draft = await openUpgrade(page, api);
  await page.getByRole('region', { name: 'Result' }).getByRole('button', { name: 'Edit' }).click();
  await expect(page.getByRole('region', { name: 'Result' }).getByRole('textbox')).toBeFocused();
  await page.keyboard.insertText('777');
  await page.getByRole('navigation', { name: 'Revision' }).getByRole('link', { name: 'Changes' }).click();

  const params = { id: draft.id };
  const { version, items } = await api.call('GET /revisions/:id/conflicts', { params });
  const resolutions = items.map(({ id }) => ({ id, take: 'local' as const }));
  await api.call('POST /revisions/:id/resolutions', { params, body: { version, resolutions } });
  const notice = page.getByRole('status').filter({ hasText: 'resolved before you used what you typed' });
  await expect(notice).toContainText('777');
  await notice.getByRole('button', { name: 'Discard it' }).click();
  await expect(notice).toBeHidden();
});
