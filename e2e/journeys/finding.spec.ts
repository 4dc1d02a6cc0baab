import { filesFromTexts } from '@veranda/krm';
import { bareRepository, pushFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { reconciledSites } from '../support/fleet';
import { WEB } from '../support/samples';
import { apply, setYaml } from '../support/variants';
import { audit } from './support/audit';
import { Console } from './support/console';
import { expect, test } from './support/fixtures';

/** A blueprint at v2; 60 sites that hold v1 and run web:1.1; and 3 that hold v2 and run web:1.10. */
async function blueprintWithSites(api: Client) {
  const repo = await api.register('blueprints');
  const v1 = await api.publish(await api.create('blueprints/web/first'), WEB);
  const copy = await api.create('blueprints/web/second', { type: 'copy', from: v1.id });
  await api.publish(await api.replace(copy, 'setters.yaml', '1.0', '1.10'));
  const sites = Array.from({ length: 63 }, (_, index) => {
    const [name, ref, tag] = [`site-${100 + index}`, ...(index < 60 ? ['web/v1', '1.1'] : ['web/v2', '1.10'])];
    const lock = `upstreamLock:\n  type: git\n  git: {repo: "${repo}", directory: /web, ref: ${ref}, commit: abc}\n`;
    return [
      [`${name}/Kptfile`, `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n${lock}`],
      [`${name}/deployment.yaml`, WEB['deployment.yaml'].replace('web:1.0', `web:${tag}`)],
    ];
  });
  const url = bareRepository();
  pushFolder(url, 'eu', filesFromTexts(Object.fromEntries(sites.flat())));
  await api.register('sites', { url, deployment: true });
}

test('finds who still runs an image, and follows the lineage', async ({ page, api }) => {
  await blueprintWithSites(api);
  const results = page.getByRole('region', { name: 'Results' });

  await test.step('from the palette to the packages at each tag', async () => {
    await page.goto('/');
    await page.getByRole('heading', { name: 'Inbox' }).waitFor();
    await page.keyboard.press('ControlOrMeta+k');
    await page.keyboard.type('example.com/web');
    await page.getByRole('option', { name: /Search inside packages/ }).waitFor();
    await page.keyboard.press('Enter');
    await expect(results).toContainText('Found in 64 packages');
    const tags = page.getByRole('navigation', { name: 'Commonest matches' }).getByRole('link');
    await expect(tags).toHaveText([
      'example.com/web:1.1Image in 60 packages',
      'example.com/web:1.10Image in 4 packages',
    ]);
    await tags.last().click();
    await page.getByLabel('Deployments only').click();
    await expect(results.getByRole('article')).toHaveCount(3);
    await audit(page, 'Search');
    await page.goBack();
    await tags.first().click();
    await expect(results).toContainText('Found in 60 packages');
    await page.getByRole('button', { name: 'Show more packages' }).click();
    await expect(results.getByRole('article')).toHaveCount(60);
  });

  await test.step('by name, kind, function and text', async () => {
    for (const [by, q, hit] of [
      ['Name', 'site-107', 'Kptfile:4'],
      ['Kind', 'service', 'service.yaml:2'],
      ['Function', 'apply-setters', 'Kptfile:13'],
      ['Text', 'shown in lists', 'Kptfile:8'],
    ] as const) {
      await new Console(page).goTo('Search');
      await page.getByRole('radiogroup', { name: 'Search by' }).getByText(by).click();
      await page.getByRole('searchbox').fill(q);
      await expect(results.getByRole('listitem')).toHaveText([new RegExp(`^${by}.*${hit}$`)]);
    }
    await page.reload();
    await results.getByRole('listitem').getByRole('link').click();
    await expect(page).toHaveURL(/files\?path=Kptfile&line=8/);
  });

  await test.step('a large fan collapses, and out-of-date packages are marked', async () => {
    await page.getByRole('link', { name: 'Lineage' }).click();
    const graph = page.getByRole('region', { name: 'Lineage' });
    await expect(graph).toContainText('63 downstreams, 60 of them out of date');
    await expect(graph.getByRole('button')).toHaveText(['60 packagesfrom web/v1Out of date', '3 packagesfrom web/v2']);
    await graph.getByRole('button', { name: /^3 packages/ }).click();
    await expect(graph.getByRole('link')).toHaveCount(4);
    await audit(page, 'Lineage');
    await graph.getByRole('button', { name: /^60 packages/ }).click();
    await graph.getByRole('link', { name: /site-101/ }).click();
    await expect(graph.getByRole('link')).toHaveText([/^blueprintsweb v2$/, /site-101.*Out of date$/]);
  });
});

test('the inbox names what waits, and the palette leads anywhere and runs commands', async ({ page, api }) => {
  await api.register('sites');
  const v1 = await api.publish(await api.create('sites/web/first'), WEB);
  await api.publish(await api.create('sites/shop/first', { type: 'clone', from: v1.id }));
  const group = (name: string) => page.getByRole('region', { name }).getByRole('link');
  await page.goto('/');
  await expect(page.getByRole('heading', { name: 'Nothing is waiting' })).toBeVisible();

  const copy = await api.create('sites/web/grow', { type: 'copy', from: v1.id });
  await expect(group('Drafts in progress')).toContainText('sites / web grow');
  const proposal = await api.step('propose', await api.replace(copy, 'setters.yaml', '1.0', '2.0'), 'Move on');
  await expect(group('Proposals to review')).toContainText('Proposed by Tester: Move on');
  await api.step('approve', proposal);
  await expect(group('Upgrades available')).toContainText('shop v1web v2 is out; this has web v1');
  await expect(group('Proposals to review')).toBeHidden();

  const palette = page.getByRole('dialog', { name: 'Command palette' });
  const run = async (words: string, first: RegExp) => {
    await page.keyboard.press('ControlOrMeta+k');
    await page.keyboard.type(words);
    await expect(palette.getByRole('option').first()).toHaveText(first);
    await page.keyboard.press('Enter');
    await expect(palette).toBeHidden();
  };
  await run('shop', /^sites \/ shop/);
  await expect(page.getByRole('heading', { name: 'shop', exact: true })).toBeVisible();
  await run('web v1', /^sites \/ web v1/);
  await expect(page.getByRole('heading', { name: 'v1', exact: true })).toBeVisible();
  await run('roll back', /^Roll back to this/);
  await expect(page.getByRole('dialog', { name: 'Roll web back to v1?' })).toBeVisible();
  await page.getByRole('button', { name: 'Cancel' }).click();

  const opener = page.getByRole('button', { name: 'Go to or run' });
  await opener.click();
  await palette.getByRole('combobox').fill('web');
  await expect(palette.getByRole('group', { name: 'Revisions' })).toBeVisible();
  await page.keyboard.press('ArrowUp');
  await expect(palette.getByRole('option', { selected: true })).toHaveText(/^Search inside/);
  await audit(page, 'Palette');
  await page.keyboard.press('Escape');
  await expect(opener).toBeFocused();
});

test("the inbox leaves a crowd of variants' drafts to the fleet", async ({ page, api }) => {
  await api.register('blueprints');
  await api.register('sites');
  await api.publish(await api.create('blueprints/web/first'), WEB);
  const openSites = async (count: number) => {
    const packageNames = Array.from({ length: count }, (_, index) => `shop-${index}`);
    const upstream = { repo: 'blueprints', package: 'web', revision: 1 };
    await apply(api, setYaml('shops', { upstream, targets: [{ repositories: [{ name: 'sites', packageNames }] }] }));
    await reconciledSites(api);
  };
  const [drafts, fleet] = ['Drafts in progress', 'Across the fleet'].map((name) =>
    page.getByRole('region', { name }).getByRole('listitem').getByRole('link'),
  );
  await page.goto('/');
  await openSites(2);
  await expect(drafts!).toHaveCount(2);
  await openSites(26);
  await expect(fleet!).toContainText(['web v126 sites are ready to propose']);
  await expect(drafts!).toHaveCount(0);
  await fleet!.click();
  await expect(page).toHaveURL(/fleet\/review/);
});
