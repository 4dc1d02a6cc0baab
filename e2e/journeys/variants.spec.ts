import type { Locator, Page } from '@playwright/test';
import { filesFromTexts } from '@veranda/krm';
import { bareRepository, git, pushFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { WEB } from '../support/samples';
import { apply, configMapYaml, repositoryYaml, targetOf } from '../support/variants';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

const LIMITS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: limits
  annotations:
    kpt.dev/config-injection: optional
data:
  users: "10"
`;

test.beforeEach(async ({ api }) => {
  const url = bareRepository();
  for (const revision of [1, 2]) {
    const deployment = WEB['deployment.yaml'].replace('256Mi', `${revision}Gi`);
    const files = { ...WEB, 'deployment.yaml': deployment, 'limits.yaml': LIMITS };
    pushFolder(url, 'web', filesFromTexts(files), `web/v${revision}`);
  }
  await api.register('blueprints', { url });
});

const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true });
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const yamlOf = async (api: Client, kind: string, name: string) =>
  (await api.call('GET /objects/:kind/:name', { params: { kind, name } })).yaml;

async function pick(page: Page, field: Locator, option: string) {
  await field.click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

async function addEntry(within: Locator, add: string, key: string, value: string) {
  await button(within, add).click();
  const { keyboard } = within.page();
  await expect(within.getByRole('textbox', { name: 'Key' }).last()).toBeFocused();
  await keyboard.type(key);
  await keyboard.press('Tab');
  await keyboard.type(value);
}

async function applyPlan(page: Page) {
  await button(page, 'Apply').click();
  await expect(button(page, 'Apply')).toHaveAccessibleDescription('Nothing is changed yet.');
}

test('a variant is made by form, edited after it is published, and deleted', async ({ page, api }) => {
  const sites = await api.register('sites', { deployment: true });
  await page.goto('/variants');
  await expect(page.getByRole('heading', { name: 'No variants yet' })).toBeVisible();

  await test.step('an injection source', async () => {
    await page.getByRole('link', { name: 'Injection sources' }).click();
    await button(page, 'New source').click();
    await page.getByLabel('Name', { exact: true }).fill('large');
    await addEntry(group(page, 'Data'), 'Add key', 'users', '500');
    await applyPlan(page);
    expect(await yamlOf(api, 'ConfigMap', 'large')).toContain('users: "500"');
  });

  await test.step('the plan shows the rendered package before anything is written', async () => {
    await page.goto('/revisions/blueprints.web.v1');
    await new Console(page).act('Make a variant');
    await page.getByLabel('Name', { exact: true }).fill('north');
    await expect(button(page, 'Apply')).toHaveAccessibleDescription('It still needs a downstream package.');
    await pick(page, group(page, 'Downstream').getByLabel('Repository'), 'sites');
    await group(page, 'Downstream').getByLabel('Package').fill('north');
    await expect(group(page, 'Injectors')).toContainText('limits (optional)');
    await button(page, 'Add injector').click();
    await pick(page, page.getByLabel('Source', { exact: true }).first(), 'large');
    await button(page, 'Add mutator').click();
    await page.getByRole('dialog').getByLabel('Function', { exact: true }).fill('search-replace');
    await page.keyboard.press('Enter');
    await page.getByLabel(/configMap.*by-path\b(?!-)/).fill('**.replicas');
    await page.getByLabel(/configMap.*put-value/).fill('7');

    const target = page.getByRole('listitem', { name: 'sites/north' });
    await expect(target).toContainText(/spec\.replicas.*2.*7.*data\.users.*10.*500/s);
    await audit(page, 'New variant');
    expect(git(sites, 'for-each-ref')).toBe('');
    await applyPlan(page);
    await expect(region(page, 'Variants')).toContainText(/sites\/north.*Draft.*Ready/);
  });

  await test.step('an edit outlives a reload, and is merged with that of someone else', async () => {
    const draft = await targetOf(api, 'north');
    await api.publish(await api.replace(draft, 'service.yaml', 'port: 80', 'port: 81 # by hand'));
    await page.getByRole('textbox', { name: /configMap.*put-value/ }).fill('9');
    await page.reload();
    await expect(region(page, 'Packages')).toContainText(/spec\.replicas.*7.*9/s);

    const theirs = (await yamlOf(api, 'PackageVariant', 'north')).replace('spec:', '# Ask the north team.\nspec:');
    await apply(api, theirs);
    await expect(button(page, 'Apply')).toHaveAccessibleDescription(/Merge their change first/);
    await button(page, 'Merge their change').click();
    await applyPlan(page);
    expect(await yamlOf(api, 'PackageVariant', 'north')).toBe(theirs.replace('"7"', '"9"'));
    expect(await api.files(await targetOf(api, 'north'))).toMatchObject({
      'deployment.yaml': expect.stringContaining('replicas: 9'),
      'service.yaml': expect.stringContaining('port: 81 # by hand'),
    });
  });

  await test.step('an edit of the source plans the variants that inject it', async () => {
    await page.goto('/variants?tab=sources');
    await expect(page.getByRole('row', { name: /^large/ })).toContainText('1 variant');
    await audit(page, 'Sources');
    await page.getByRole('link', { name: 'large' }).click();
    await page.getByLabel('Value of users').fill('600');
    await expect(page.getByRole('listitem', { name: 'sites/north' })).toContainText(/data\.users.*500.*600/s);
    await audit(page, 'Source');
    await button(page, 'Discard changes').click();
    await expect(page.getByLabel('Value of users')).toHaveValue('500');
  });

  await test.step('deleting needs a confirmation', async () => {
    await page.goto('/variants/north');
    await expect(page.getByRole('link', { name: 'blueprints/web v1' })).toBeVisible();
    await audit(page, 'Variant');
    await page.goto('/revisions/sites.north.packagevariant-2/files');
    await expect(page.getByText('A variant looks after this draft.')).toBeVisible();
    await audit(page, 'Draft of a variant');
    await new Console(page).act('Upgrade');
    await expect(page.getByRole('dialog')).toContainText('Upgrade its variant instead.');
    await page.getByRole('dialog').getByRole('link', { name: 'Open the variant' }).click();
    await button(page, 'Edit').click();
    await button(page, 'Delete').click();
    const dialog = page.getByRole('dialog');
    await expect(button(dialog, 'Delete')).toHaveAccessibleDescription('Confirm the deletions first.');
    await dialog.getByLabel('Delete 1 package').check();
    await button(dialog, 'Delete').click();
    await expect(page.getByRole('heading', { name: 'No variants yet' })).toBeVisible();
    expect((await api.revision('sites.north.main')).lifecycle).toBe('DeletionProposed');
  });
});

test('repositories are registered from YAML, and a set follows their labels', async ({ page, api }) => {
  const remotes = { lima: bareRepository(), oslo: bareRepository(), pune: bareRepository() };
  const drafts = (remote: string) => git(remote, 'for-each-ref', '--format=%(refname)', 'refs/heads/drafts').trim();

  await test.step('from files as Windows saves them', async () => {
    const files = [
      [repositoryYaml('lima', remotes.lima, { tier: 'edge', region: 'sa' })],
      [
        repositoryYaml('oslo', remotes.oslo, { tier: 'edge', region: 'eu' }),
        repositoryYaml('pune', remotes.pune, { tier: 'core' }),
        configMapYaml('oslo', { users: '70' }),
      ],
    ].map((objects, index) => ({
      name: `${index}.yaml`,
      mimeType: 'text/yaml',
      buffer: Buffer.from(`\uFEFF${objects.join('---\n').trimEnd().replaceAll('\n', '\r\n')}`),
    }));
    await page.goto('/repositories');
    await button(page, 'Register from YAML').click();
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Add files').click();
    await (await chooser).setFiles(files);
    await expect(region(page, 'Objects')).toContainText('4 to create');
    await audit(page, 'Register from YAML');
    await button(page, 'Apply').click();
    await expect(page.getByRole('heading', { name: 'No variants yet' })).toBeVisible();
  });

  await test.step('an expression that fails for one target says so at its field and its line', async () => {
    await page.getByRole('link', { name: 'Sets' }).click();
    await button(page, 'New set').click();
    await page.getByLabel('Name', { exact: true }).fill('edge');
    const upstream = group(page, 'Upstream');
    await pick(page, upstream.getByLabel('Repository'), 'blueprints');
    await pick(page, upstream.getByLabel('Package'), 'web');
    await upstream.getByLabel('Revision').selectOption({ label: 'v1' });
    await page.getByLabel('One variant for each').selectOption('repositorySelector');
    await addEntry(group(page, 'Selector'), 'Add label', 'tier', 'edge');
    await button(page, 'Add condition').click();
    await button(page, 'Remove condition 1').click();
    await button(page, 'Add computed key').click();
    const context = group(page, 'Context');
    await context.getByRole('textbox', { name: 'Key', exact: true }).fill('region');
    const expression = context.getByRole('textbox', { name: 'Value' });
    await expression.fill('repository.labels.zone');
    await expect(expression).toHaveAccessibleDescription(/For lima and 1 more.*zone/);
    await expect(button(page, 'Apply')).toHaveAccessibleDescription('Fix 1 error first.');
    await audit(page, 'New set');

    await region(page, 'Problems').getByRole('button', { name: /^Line/ }).click();
    await expect(page.getByRole('textbox', { name: 'YAML' })).toBeFocused();
    await expect(page.locator('.squiggly-error')).toHaveCount(1);
    for (const key of ['End', ...Array(4).fill('Backspace')]) await page.keyboard.press(key);
    await page.keyboard.insertText('region');
    await expect(region(page, 'Packages')).toContainText('2 to create');
    const oslo = page.getByRole('listitem', { name: 'oslo/web' });
    await oslo.getByRole('button').click();
    await expect(oslo).toContainText(/data\.region.*north.*eu/s);
    await audit(page, 'Set as YAML');
    await applyPlan(page);
    await expect(region(page, 'Variants')).toContainText('2 variants 2 ready');
    expect(await yamlOf(api, 'PackageVariantSet', 'edge')).not.toContain('matchExpressions');
  });

  await test.step('an upgrade is previewed with its conflicts', async () => {
    await api.publish(await api.replace(await targetOf(api, 'edge-lima-web'), 'deployment.yaml', '1Gi', '3Gi'));
    await group(page, 'Upstream').getByLabel('Revision').selectOption({ label: 'v2 (latest)' });
    const [lima, oslo] = ['lima/web', 'oslo/web'].map((name) => page.getByRole('listitem', { name })) as [
      Locator,
      Locator,
    ];
    await expect(lima).toContainText('1 warning');
    await expect(oslo).toHaveText(/2 files\s*Change/);
    await lima.getByRole('button').click();
    await expect(lima).toContainText('Conflict in deployment.yaml');
    await audit(page, 'Upgrade of a set');
    await applyPlan(page);
    await expect(region(page, 'Variants')).toContainText('2 variants 1 ready');
    await audit(page, 'Set');
    await page.goto('/variants');
    await expect(page.getByRole('row', { name: /^edge-oslo-web/ })).toContainText('Ready');
    await audit(page, 'Variants');
    await page.getByLabel('Not ready').check();
    await expect(page.getByRole('row', { name: /^edge-/ })).toHaveText([/edge-lima-web.*Conflicts/]);
  });

  await test.step('a new label that drops a site deletes nothing until that is confirmed', async () => {
    await page.goto('/repositories');
    await expect(page.getByRole('row', { name: /^oslo/ })).toContainText('region=eu');
    await audit(page, 'Repositories with labels');
    await page.getByRole('link', { name: 'Edit oslo' }).click();
    await page.getByLabel('Value of tier').fill('core');
    await expect(region(page, 'Packages')).toContainText('1 to delete');
    await button(page, 'Apply').click();
    const dialog = page.getByRole('dialog');
    await expect(dialog).toContainText('oslo/web');
    await expect(button(dialog, 'Apply and delete')).toHaveAccessibleDescription('Confirm the deletions first.');
    await audit(page, 'Confirm deletions');
    expect(drafts(remotes.oslo)).toBe('refs/heads/drafts/web/packagevariant-1');
    await dialog.getByLabel('Delete 1 package').check();
    await button(dialog, 'Apply and delete').click();
    await expect(dialog).toBeHidden();
    expect([drafts(remotes.oslo), drafts(remotes.pune)]).toEqual(['', '']);
    expect(drafts(remotes.lima)).toBe('refs/heads/drafts/web/packagevariant-2');
  });
});
