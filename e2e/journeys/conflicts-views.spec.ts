import { crc32, deflateSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { fileFromBytes } from '@veranda/krm';
import { bareRepository, pushFolder } from '@veranda/testing';
import type { Client } from '../support/client';
import { expectLevel } from './support/editor';
import { expect, test } from './support/fixtures';

type Contents = Record<string, string | Buffer>;

const kptfile = (name: string) => `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n`;
const config = (name: string, data: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data}\n`;

/** Opens the workbench on the merge of three versions of a package. */
async function openMerge(page: Page, api: Client, base: Contents, upstream: Contents, local: Contents) {
  const files = (contents: Contents) =>
    new Map(Object.entries(contents).map(([path, content]) => [path, fileFromBytes(Buffer.from(content))]));
  const blueprints = bareRepository();
  const commit = pushFolder(blueprints, 'web', files({ Kptfile: kptfile('web'), ...base }), 'web/v1');
  pushFolder(blueprints, 'web', files({ Kptfile: kptfile('web'), ...upstream }), 'web/v2');
  const git = `repo: file://${blueprints}, directory: /web, ref: web/v1`;
  const lock = `upstream: {type: git, git: {${git}}}\nupstreamLock: {type: git, git: {${git}, commit: "${commit}"}}\n`;
  const sites = bareRepository();
  pushFolder(sites, 'web', files({ Kptfile: kptfile('web') + lock, ...local }), 'web/v1');
  await api.register('blueprints', { url: `file://${blueprints}` });
  await api.register('sites', { url: sites });
  const site = (await api.call('GET /revisions', { query: { repository: 'sites' } })).items.find(
    ({ latest }) => latest,
  )!;
  const draft = await api.create('sites/web/upgrade', { type: 'upgrade', from: site.id, ref: 'web/v2' });
  await page.goto(`/revisions/${draft.id}/conflicts`);
  return { draft, view: page.getByRole('region', { name: 'Conflict', exact: true }) };
}

async function resolve(page: Page, button: string) {
  await page.getByRole('button', { name: button, exact: true }).click();
  await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
}

/** A grey square. */
function png(size: number) {
  const number = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([number(data.length), body, number(crc32(body))]);
  };
  const rows = Buffer.alloc(size * (size + 1)).map((_byte, at) => (at % (size + 1) === 0 ? 0 : 128));
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([number(size), number(size), Buffer.from([8, 0, 0, 0, 0])])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

test('text: a choice for each passage, with line ends kept', async ({ page, api }) => {
  const notes = (first: string, last: string) => ({ 'NOTES.md': `${first}\r\n\r\nShared.\r\n\r\n${last}\r\n` });
  const { draft, view } = await openMerge(
    page,
    api,
    notes('Intro', 'End'),
    notes('New intro', 'New end'),
    notes('Our intro', 'Our end'),
  );
  const first = view.getByRole('region', { name: 'Passage 1 of 2' }).getByRole('button', { name: 'Upstream' });
  await first.click();
  await page.reload();
  await expect(first).toHaveAttribute('aria-pressed', 'true');
  await expect(view.getByRole('region', { name: 'Result' })).toContainText('New intro');
  await page.keyboard.press('3');
  await expect(page.getByRole('heading', { name: 'All conflicts are resolved' })).toBeVisible();
  expect(await api.files(draft)).toMatchObject(notes('New intro', 'New end\r\nOur end'));
});

test('a field deleted against an edit leaves a gap', async ({ page, api }) => {
  const app = (data: string) => ({ 'app.yaml': config('app', `  a: one\n${data}  z: last`) });
  const { draft, view } = await openMerge(page, api, app('  debug: low\n'), app(''), app('  debug: high\n'));
  await expectLevel(view.getByText('Deleted', { exact: true }), view.locator('.view-line', { hasText: 'debug: high' }));
  await page.keyboard.press('s');
  await expect(view.locator('.view-line', { hasText: 'debug: low' })).toBeVisible();
  await resolve(page, 'Take upstream');
  expect((await api.files(draft))['app.yaml']).not.toContain('debug');
});

test('a resource deleted against an edit opens at that edit', async ({ page, api }) => {
  const others = Array.from({ length: 60 }, (_, at) => `  key-${at}: same\n`).join('');
  const app = (size: string) => ({ 'app.yaml': config('app', `${others}  size: ${size}`) });
  const { draft, view } = await openMerge(page, api, app('small'), app('large'), {});
  await expect(view.getByRole('region', { name: 'Result' })).toContainText('Blank, so it is deleted');
  await expect(view.getByText('Deleted', { exact: true })).toBeVisible();
  await expect(view.locator('.view-line', { hasText: 'size: large' })).toBeInViewport();
  await resolve(page, 'Take upstream');
  expect((await api.files(draft))['app.yaml']).toContain('size: large');
});

test('binary: both images are shown', async ({ page, api }) => {
  const logo = (size: number) => ({ 'logo.png': png(size) });
  const { draft, view } = await openMerge(page, api, logo(40), logo(120), logo(80));
  const widths = () =>
    view.locator('img').evaluateAll((images: HTMLImageElement[]) => images.map((image) => image.naturalWidth));
  await expect.poll(widths).toEqual([120, 80]);
  await expect(view.getByRole('link', { name: 'Download' })).toHaveCount(2);
  await resolve(page, 'Take upstream');
  expect(await (await page.request.get(`/api/v1/revisions/${draft.id}/raw?path=logo.png`)).body()).toEqual(png(120));
});

test('a comment, at the end of a line too long for its pane', async ({ page, api }) => {
  const size = `${'very-'.repeat(30)}small`;
  const app = (comment: string) => ({ 'app.yaml': config('app', `  size: ${size} # ${comment}`) });
  const { draft, view } = await openMerge(page, api, app('for now'), app('see the guide'), app('ask the site'));
  await expect(view.getByRole('heading')).toContainText('the comment on');
  for (const comment of ['# see the guide', '# ask the site'])
    await expect(view.locator('.view-line').getByText(comment).first()).toBeInViewport({ ratio: 1 });
  await resolve(page, 'Take upstream');
  expect((await api.files(draft))['app.yaml']).toContain(`size: ${size} # see the guide`);
});

test('location: each side moved a resource', async ({ page, api }) => {
  const at = (path: string) => ({ [path]: config('app', '  size: small') });
  const { draft, view } = await openMerge(page, api, at('app.yaml'), at('config.yaml'), at('settings.yaml'));
  await expect(view.getByRole('paragraph').filter({ hasText: 'moved to' })).toHaveText([
    /config\.yaml/,
    /settings\.yaml/,
  ]);
  await resolve(page, 'Take upstream');
  expect(Object.keys(await api.files(draft))).toEqual(['Kptfile', 'config.yaml']);
});

test('subpackage: the edits that would go with it', async ({ page, api }) => {
  const db = (size: string) => ({ 'db/Kptfile': kptfile('db'), 'db/db.yaml': config('db', `  size: ${size}`) });
  const { draft, view } = await openMerge(page, api, db('small'), {}, db('huge'));
  await expect(view).toContainText('db/, with 2 files');
  await expect(view.getByRole('article', { name: 'db/db.yaml' })).toContainText('size: huge');
  await resolve(page, 'Keep this site');
  expect((await api.files(draft))['db/db.yaml']).toContain('size: huge');
});
