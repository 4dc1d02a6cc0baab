import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { corpusPath, hasCorpus, scratchFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { CACHE_CRD, WEB } from '../support/samples';
import { audit } from './support/audit';
import { editorOf, hoverOn, openAt, problemsOf, save } from './support/editor';
import { expect, test } from './support/fixtures';

const CACHE =
  'apiVersion: example.com/v1\nkind: Cache\nmetadata:\n  name: pages\n  namespace: example\nspec:\n  size: 1 # for now\n';
const BOTH = `${WEB['service.yaml']}---\n${CACHE}`;

async function draftWith(api: Client, files: Record<string, string>) {
  await api.register('shop');
  const draft = await api.save(await api.create('shop/web/first'), { ...WEB, ...files });
  return { draft, before: await api.files(draft) };
}

async function accept(page: Page, suggestion: string) {
  await expect(page.locator('.suggest-widget.visible .focused')).toContainText(suggestion);
  await page.keyboard.press('Tab');
}

test('each document of a file is completed, explained, checked and fixed by its own kind', async ({ page, api }) => {
  const labelled = '  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n';
  const deployment = WEB['deployment.yaml'].replace('  template:\n', labelled);
  const { draft } = await draftWith(api, {
    'crd.yaml': CACHE_CRD,
    'service.yaml': BOTH,
    'deployment.yaml': deployment,
  });
  const { keyboard } = page;
  await openAt(page, draft.id, 'service.yaml', 8);
  await expect(await hoverOn(page, 'service.yaml', 'ports')).toContainText('The list of ports that are exposed');
  await keyboard.press('Enter');
  await keyboard.type('prot');
  await accept(page, 'protocol');
  await accept(page, 'SCTP');

  await keyboard.press('ControlOrMeta+End');
  await keyboard.type('  evi');
  await accept(page, 'eviction');
  await accept(page, 'oldest');
  await keyboard.press('Enter');
  await keyboard.insertText('noet: on');
  await expect(problemsOf(page)).toContainText('Did you mean note?');
  await expect(page.locator('.squiggly-error')).toBeVisible();
  await expect(problemsOf(page)).toHaveAttribute('aria-busy', 'false');
  await keyboard.press('ControlOrMeta+.');
  await expect(page.locator('.actionList')).toContainText('Rename to note');
  await keyboard.press('Enter');
  await expect(problemsOf(page)).toContainText('without quotes it reads as true');

  await keyboard.press('Alt+f');
  await expect(page.getByRole('combobox', { name: 'spec.eviction' })).toHaveValue('oldest');

  // What is wrong in unsaved text stays in sight from other files.
  await page.getByRole('treeitem', { name: 'Kptfile' }).click();
  await problemsOf(page).getByRole('button', { name: 'Quote on' }).click();
  await expect(problemsOf(page)).toContainText('No problems');
  await save(page);
  expect((await api.files(draft))['service.yaml']).toBe(
    `${BOTH.replace('80\n', '80\n      protocol: SCTP\n')}  eviction: oldest\n  note: "on"`,
  );
});

test('the preview follows unsaved text, setters and the pipeline, whose forms keep comments', async ({ page, api }) => {
  const { draft, before } = await draftWith(api, {});
  const preview = page.getByRole('region', { name: 'Rendered result' });
  await openAt(page, draft.id, 'package-context.yaml', 8);
  await page.keyboard.insertText('-eu');
  await expect(preview.getByRole('article', { name: 'service.yaml' })).toContainText('+ namespace: example-eu');
  await page.keyboard.insertText(': :');
  await expect(problemsOf(page).getByRole('link', { name: 'package-context.yaml:8' })).toBeVisible();
  await expect(preview).toContainText('The last render that worked');
  await page.getByRole('button', { name: 'File actions' }).click();
  await page.getByRole('menuitem', { name: 'Revert to saved' }).click();
  await expect(preview).toBeHidden();

  await page.getByRole('link', { name: 'Setters', exact: true }).click();
  await page.getByRole('textbox', { name: 'tag' }).fill('1.10');
  const uses = page.getByRole('list', { name: 'Uses of tag' });
  await expect(uses).toContainText('example.com/web:1.10');
  await expect(uses.getByRole('link', { name: 'deployment.yaml:12' })).toBeVisible();
  await audit(page, 'Setters');

  await page.getByRole('link', { name: 'Pipeline', exact: true }).click();
  await page.getByRole('button', { name: 'Add mutator' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('annot');
  await audit(page, 'Function catalog');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: /^Add field to .*configMap/ }).click();
  await page.getByLabel('Name of the field').fill('owner');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('textbox', { name: /configMap\.owner/ })).toBeFocused();
  await page.keyboard.type('1st');
  await expect(preview.getByRole('article', { name: 'service.yaml' })).toContainText('owner: 1st');
  await audit(page, 'Pipeline');
  await page.getByRole('button', { name: 'Move set-annotations up' }).click();
  await save(page);

  const after = await api.files(draft);
  const step =
    '    - image: ghcr.io/kptdev/krm-functions-catalog/set-annotations:latest\n      configMap:\n        owner: 1st\n';
  expect(after.Kptfile).toContain(`${step}    - image: apply-setters`);
  expect(after.Kptfile).toContain('A web server # shown in lists');
  expect(after['deployment.yaml']).toContain('web:1.10 # kpt-set: example.com/web:${tag}');
  expect(after['setters.yaml']).toContain('tag: "1.10"');
  expect(after['package-context.yaml']).toContain(before['package-context.yaml']?.split('data:')[1]);
});

test("one form serves a CRD's kind and a built-in one, and starts a new resource", async ({ page, api }) => {
  const kustomization = 'resources:\n  - service.yaml # both\n';
  const files = { 'crd.yaml': CACHE_CRD, 'service.yaml': BOTH, 'kustomization.yaml': kustomization };
  const { draft } = await draftWith(api, files);
  await page.goto(`/revisions/${draft.id}/files?path=service.yaml&show=form`);
  await page.getByRole('textbox', { name: 'spec.ports[0].port' }).fill('8080');
  await page.getByRole('treeitem', { name: 'Cache pages' }).click();
  await page.getByRole('textbox', { name: 'spec.size' }).fill('big');
  await expect(page.getByRole('region', { name: 'Form' })).toContainText('Must be a whole number');
  await audit(page, 'Form');
  await page.getByRole('textbox', { name: 'spec.size' }).fill('16');
  await page.getByRole('button', { name: 'Add field to spec' }).click();
  await page.getByRole('option', { name: 'eviction' }).click();
  await page.getByRole('combobox', { name: 'spec.eviction' }).selectOption('rarest');

  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await page.getByRole('menuitem', { name: 'New resource' }).click();
  await page.getByRole('combobox', { name: 'Kind' }).fill('cache');
  await page.getByRole('option', { name: 'Cache (example.com/v1)' }).click();
  await page.getByRole('dialog').getByRole('textbox', { name: 'Name' }).fill('images');
  await audit(page, 'New resource');
  await page.keyboard.press('Enter');
  await expect(problemsOf(page)).toContainText('spec.size needs a value');
  await page.getByRole('textbox', { name: 'spec.size' }).fill('4');
  await save(page);

  expect(await api.files(draft)).toMatchObject({
    'service.yaml': `${BOTH.replace('80', '8080').replace('size: 1', 'size: 16')}  eviction: rarest\n`,
    'cache-images.yaml':
      'apiVersion: example.com/v1\nkind: Cache\nmetadata:\n  name: images\n  namespace: example\nspec:\n  size: 4\n',
    'kustomization.yaml': `${kustomization}  - cache-images.yaml\n`,
  });
});

test('a package goes out as an archive, and comes back into its draft or as a new package', async ({ page, api }) => {
  const { draft, before } = await draftWith(api, {});
  await page.goto(`/revisions/${draft.id}/files?show=setters`);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download archive' }).click();
  const folder = scratchFolder();
  execFileSync('tar', ['-xzf', await (await download).path()], { cwd: folder });
  writeFileSync(join(folder, 'web/setters.yaml'), WEB['setters.yaml'].replace('1.0', '2.0'));
  writeFileSync(join(folder, 'web/deployment.yaml'), before['deployment.yaml']?.replace('web:1.0', 'web:9.9') ?? '');
  rmSync(join(folder, 'web/service.yaml'));
  execFileSync('tar', ['-czf', 'copy.tar.gz', 'web'], { cwd: folder });

  const dialog = page.getByRole('dialog');
  await page.getByRole('button', { name: 'Upload archive' }).click();
  await dialog.getByLabel('Archive').setInputFiles(join(folder, 'web/Kptfile'));
  await expect(dialog).toContainText('This cannot be read as a .tar.gz');
  await dialog.getByLabel('Archive').setInputFiles(join(folder, 'copy.tar.gz'));
  await expect(dialog.getByRole('region', { name: 'Deletes' })).toContainText('service.yaml');
  await api.save(await api.revision(draft.id), { 'late.txt': 'Saved meanwhile.' });
  await dialog.getByRole('button', { name: 'Compare again' }).click();
  await expect(dialog.getByRole('region', { name: 'Deletes' })).toContainText('late.txt');
  await expect(dialog).toContainText(/will overwrite 1 value.*web:9\.9.*web:2\.0.*tag in setters\.yaml/);
  await audit(page, 'Upload an archive');
  await dialog.getByRole('button', { name: 'Replace files and delete 2 files' }).click();
  await expect(page.getByText('Saved, but the render overwrote 1 value')).toBeVisible();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByRole('textbox', { name: 'tag' })).toHaveValue('2.0');
  const after = await api.files(draft);
  expect(after['deployment.yaml']).toBe(before['deployment.yaml']?.replace('web:1.0', 'web:2.0'));
  expect(after['service.yaml']).toBeUndefined();
  expect(await page.evaluate(() => 'MonacoEnvironment' in self)).toBe(false);

  await page.getByRole('link', { name: 'Packages', exact: true }).click();
  await page.getByRole('button', { name: 'Upload', exact: true }).click();
  await dialog.getByLabel('Archive').setInputFiles(join(folder, 'copy.tar.gz'));
  await expect(dialog.getByLabel('Package name')).toHaveValue('copy');
  await dialog.getByRole('button', { name: 'Create draft' }).click();
  await expect(page.getByRole('treeitem', { name: 'deployment.yaml' })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Overwritten values' })).toContainText('web:9.9');
  expect((await api.files({ id: 'shop.copy.initial' }))['deployment.yaml']).toBe(after['deployment.yaml']);
});

test('a real file of a megabyte is edited as text and by form', async ({ page, api }) => {
  test.skip(!hasCorpus(), 'VERANDA_CORPUS is not set');
  const source = 'packages/nephio-catalog/nephio/optional/argo-cd-full/argo-applicationset-crd.yaml';
  const { draft, before } = await draftWith(api, { 'crd.yaml': readFileSync(corpusPath(source), 'utf8') });
  const text = before['crd.yaml'] ?? '';
  await openAt(page, draft.id, 'crd.yaml', text.split('\n').indexOf('  scope: Namespaced') + 1);
  await page.keyboard.press('Enter');
  await page.keyboard.type('preserveU');
  await accept(page, 'preserveUnknownFields');
  await accept(page, 'false');
  await page.keyboard.press('Alt+f');
  await page.getByRole('textbox', { name: 'spec.names.singular' }).fill('appset');
  await page.reload();
  await expect(editorOf(page, 'crd.yaml')).toContainText('singular: appset');
  await save(page);
  const expected = text
    .replace('  scope: Namespaced\n', '$&  preserveUnknownFields: false\n')
    .replace('singular: applicationset', 'singular: appset');
  // Comparing them as strings would print two megabytes.
  expect((await api.files(draft))['crd.yaml'] === expected).toBe(true);
});
