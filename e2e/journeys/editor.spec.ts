import { filesFromTexts } from '@veranda/krm';
import { bareRepository, pushFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { editorOf, openAt, problemsOf, save, saveButton } from './support/editor';
import { expect, test } from './support/fixtures';

const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
pipeline:
  mutators:
    - image: ghcr.io/kptdev/krm-functions-catalog/apply-setters:v0.2
      configPath: setters.yaml
`;
const SETTERS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\ndata:\n  tier: gold\n';
const APP =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  tier: gold # kpt-set: ${tier}\n  size: small\n';
const README = '# Web\n\nSee [the settings](./app.yaml). <img src=x onerror="throw 1">\n';
const MIXED = '\uFEFFone\r\ntwo\nthree\r\nfour';

async function published(api: Client) {
  const files = new Map(
    filesFromTexts({
      Kptfile: KPTFILE,
      'setters.yaml': SETTERS,
      'app.yaml': APP,
      'README.md': README,
      'notes.txt': MIXED,
    }),
  );
  files.set('data.bin', { content: new Uint8Array([0, 255, 1]), mode: 'regular' });
  const url = bareRepository();
  pushFolder(url, 'web', files, 'web/v1');
  await api.register('shop', { url });
  return (await api.call('GET /revisions')).items.find(({ revision }) => revision === 1)!;
}

async function draftOf(api: Client) {
  return api.create('shop/web/edit', { type: 'copy', from: (await published(api)).id });
}

test('a published revision opens on its README, and loads Monaco only for a file', async ({ page, api }) => {
  const { id } = await published(api);
  await page.goto(`/revisions/${id}/files`);
  await expect(page.getByRole('heading', { name: 'Web', exact: true })).toBeVisible();
  expect(await page.evaluate(() => 'MonacoEnvironment' in self)).toBe(false);

  await page.getByRole('link', { name: 'the settings' }).click();
  await expect(editorOf(page, 'app.yaml')).toContainText('size: small');
  await expect(saveButton(page)).toHaveCount(0);

  await page.getByRole('searchbox', { name: 'Find a file or resource' }).fill('configmap sett');
  await expect(page.getByRole('treeitem')).toHaveText(['setters.yaml', 'ConfigMap setters']);
  await page.getByRole('searchbox').fill('data.b');
  await page.keyboard.press('Enter');
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download', exact: true }).click();
  expect((await download).suggestedFilename()).toBe('data.bin');
});

test('typing changes no other byte, and files can be added, renamed and deleted', async ({ page, api }) => {
  const draft = await draftOf(api);
  await openAt(page, draft.id, 'notes.txt', 2);
  await page.keyboard.press('F2');
  await expect(page.getByLabel('Path')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('textbox', { name: 'notes.txt' })).toBeFocused();
  await page.keyboard.type('!');
  const act = async (file: string, action: string) => {
    await page.getByRole('treeitem', { name: file }).click();
    await expect(page).toHaveURL(new RegExp(file));
    await page.getByRole('button', { name: 'File actions' }).click();
    await page.getByRole('menuitem', { name: action }).click();
  };
  await act('README.md', 'Delete');
  await act('data.bin', 'Rename');
  await page.getByLabel('Path').fill('app.yaml');
  await page.keyboard.press('Enter');
  await expect(page.getByText('A file has this path already.')).toBeVisible();
  await page.getByLabel('Path').fill('assets/data.bin');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await page.getByRole('menuitem', { name: 'New file' }).click();
  await page.getByLabel('Path').fill('OWNERS');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: 'OWNERS' })).toBeFocused();
  await page.keyboard.insertText('Platform team');
  await save(page);

  const { files, binaries } = await api.call('GET /revisions/:id/files', { params: { id: draft.id } });
  expect(files).toMatchObject({ 'notes.txt': MIXED.replace('two', 'two!'), OWNERS: 'Platform team', 'app.yaml': APP });
  expect(files['README.md']).toBeUndefined();
  expect(binaries).toEqual([{ path: 'assets/data.bin', size: 3, mode: 'regular' }]);
});

test('a shortcut works the moment a menu is closed', async ({ page, api }) => {
  await page.clock.install();
  await openAt(page, (await draftOf(api)).id, 'notes.txt', 1);
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await expect(page.getByRole('menuitem', { name: 'New file' })).toBeVisible();
  // With the page's clock stopped, a menu that faded out would never be gone.
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.press('Escape');
  await page.keyboard.press('n');
  await expect(page.getByRole('dialog', { name: 'New file' })).toBeVisible();
});

test('a field that the pipeline sets explains itself, and warns when typed into', async ({ page, api }) => {
  const draft = await draftOf(api);
  await openAt(page, draft.id, 'app.yaml', 6);
  for (const key of ['Home', ...Array(6).fill('ArrowRight')]) await page.keyboard.press(key);
  await page.keyboard.insertText('rose-');
  const problems = problemsOf(page);
  await expect(problems).toContainText(
    'apply-setters will overwrite data.tier when you save. Change tier in setters.yaml instead.',
  );
  await expect(page.locator('.squiggly-warning')).toBeVisible();
  await expect(editorOf(page, 'app.yaml, rendered')).toContainText('tier: gold');

  await editorOf(page, 'app.yaml').getByText('rose-gold').hover();
  const hover = page.locator('.monaco-hover:visible');
  await expect(hover).toContainText('Set by apply-setters in this package');
  await expect(hover).toContainText('From tier = gold');
  await hover.getByText('setters.yaml:6').click();
  await expect(page.getByRole('textbox', { name: 'setters.yaml' })).toBeFocused();
  await page.keyboard.press('End');
  await page.keyboard.insertText('en');
  await save(page);
  expect((await api.files(draft))['app.yaml']).toBe(APP.replace('gold', 'golden'));
  await expect(problems).toContainText('No problems');
});

test('a problem links to its line and is fixed in one click', async ({ page, api }) => {
  const draft = await api.replace(await draftOf(api), 'Kptfile', 'pipeline:', 'pipline:');
  await page.goto(`/revisions/${draft.id}/files?path=app.yaml`);
  const problems = problemsOf(page);
  await expect(problems).toContainText('Render failed');
  await problems.getByRole('link', { name: 'Kptfile:5' }).click();
  await expect(page.locator('.squiggly-error')).toBeVisible();
  await problems.getByRole('button', { name: /pipeline/ }).click();
  await expect(problems).toContainText('Renders cleanly');
  await save(page);
  expect((await api.files(draft)).Kptfile).toBe(KPTFILE);
});

test("unsaved work survives a reload, someone else's save and a server that is down", async ({ page, api, server }) => {
  const draft = await draftOf(api);
  await openAt(page, draft.id, 'app.yaml', 7);
  await page.keyboard.insertText('est');
  await page.getByRole('link', { name: 'History' }).click();
  await page.reload();
  await expect(page.getByRole('button', { name: 'Propose' })).toHaveAccessibleDescription(/Save your edits first/);

  await api.replace(draft, 'setters.yaml', 'gold', 'silver');
  await openAt(page, draft.id, 'app.yaml', 7);
  await expect(page.getByText('This draft changed since you began.')).toBeVisible();
  await expect(editorOf(page, 'app.yaml')).toContainText('size: smallest');

  await server.stop();
  await saveButton(page).click();
  await expect(page.getByRole('alert').filter({ hasText: 'Not saved.' })).toContainText('Your edits are kept');
  await page.getByRole('link', { name: 'Setters', exact: true }).click();
  await expect(page.getByRole('textbox', { name: 'tier' })).toHaveValue('gold');
  await page.goBack();
  await server.restart();
  await expect(problemsOf(page)).toContainText('Renders cleanly');
  await save(page);
  await expect(editorOf(page, 'app.yaml')).toContainText('tier: silver');
  expect((await api.files(draft))['app.yaml']).toBe(APP.replace('gold', 'silver').replace('small', 'smallest'));
});

test('text typed while a save is in flight is kept', async ({ page, api }) => {
  const draft = await draftOf(api);
  await openAt(page, draft.id, 'app.yaml', 7);
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route('**/api/v1/revisions/*/files', (route) => released.then(() => route.continue()));
  await page.keyboard.insertText('er');
  const sent = page.waitForRequest((request) => request.method() === 'PATCH');
  await page.keyboard.press('ControlOrMeta+s');
  await sent;
  await page.keyboard.insertText('-still');
  release();
  await expect.poll(async () => (await api.files(draft))['app.yaml']).toBe(APP.replace('small', 'smaller'));
  await expect(saveButton(page)).toBeEnabled();
  await expect(page.getByText('This draft changed since you began.')).toHaveCount(0);
  await save(page);
  expect((await api.files(draft))['app.yaml']).toBe(APP.replace('small', 'smaller-still'));
});
