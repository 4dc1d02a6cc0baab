import { chromium, type Page } from '@playwright/test';
import type { Revision } from '@veranda/api';
import { filesFromTexts, isKptfilePath, positionOf, type Resource, readPackage } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { bareRepository, corpusPackages, corpusPath, hasCorpus, pushFolder } from '@veranda/testing';
import { launchOptions } from '../support/chromium';
import type { Client } from '../support/client';
import { Server } from '../support/server';
import { type Figure, median } from './figure';
import { watchTasks } from './long-tasks';

const WARM_UP_KEYS = 2;
const TIMED_KEYS = 5;
const PROBLEMS = '[aria-label=Problems]';

const FOLLOWING = { work: 'Preview of a real package after the last keystroke', target: 'median of 300 ms or less' };
const LARGEST = { work: 'Open the largest real file and type in it', target: 'the page does not freeze' };

/** In Chromium against the built server: from a key going down to the frame that shows its render and its checks. */
export async function benchmarkPreview(): Promise<Figure[]> {
  if (!hasCorpus()) return [{ ...FOLLOWING, result: 'not measured: set VERANDA_CORPUS' }];
  const server = await Server.start({ config: { polling: {} } });
  const browser = await chromium.launch(launchOptions());
  try {
    const { api } = server;
    const url = bareRepository();
    pushFolder(url, 'all', readFolder(corpusPath('packages')));
    await api.register('corpus', { url, directory: 'all' });
    await api.register('drafts');
    const page = await browser.newPage({ baseURL: server.url });
    page.setDefaultTimeout(120_000);
    return [await following(page, api), await largestFile(page, api)];
  } finally {
    await browser.close();
    await server.stop();
  }
}

async function following(page: Page, api: Client): Promise<Figure> {
  const medians: number[] = [];
  await page.goto('/');
  await page.getByRole('heading', { name: 'Inbox' }).waitFor();
  for (const { name, files } of corpusPackages()) {
    if (!readPackage(files).resources.some(({ file, value }) => isKptfilePath(file) && value.pipeline)) continue;
    const draft = await cloneOf(api, name, `package-${medians.length}`);
    const { file, line } = await editedPlace(api, draft);
    // Within the page, as a user moves: loading Monaco again for each package would take most of the run.
    const address = `/revisions/${draft.id}/files?${new URLSearchParams({ path: file, line: String(line) })}`;
    await page.evaluate((address) => history.pushState({}, '', address), address);
    await page.getByRole('link', { name: draft.package, exact: true }).waitFor();
    await startField(page);
    const times: number[] = [];
    for (let key = 0; key < WARM_UP_KEYS + TIMED_KEYS; key++) times.push(await timeKey(page));
    medians.push(median(times.slice(WARM_UP_KEYS)));
  }
  const [middle, slowest] = [median(medians).toFixed(0), Math.max(...medians).toFixed(0)];
  return { ...FOLLOWING, result: `median ${middle} ms, slowest ${slowest} ms, over ${medians.length} packages` };
}

async function largestFile(page: Page, api: Client): Promise<Figure> {
  const [largest] = corpusPackages()
    .flatMap(({ name, files }) => [...files].map(([path, { content }]) => ({ name, path, size: content.length })))
    .sort((a, b) => b.size - a.size);
  if (!largest) throw new Error('The corpus has no packages.');
  const draft = await cloneOf(api, largest.name, 'largest');
  await page.goto(`/revisions/${draft.id}/files?path=Kptfile&line=1`);
  await settled(page);
  const longest = await watchTasks(page);
  await page.getByRole('tree').getByTitle(largest.path, { exact: true }).click();
  await page.getByRole('treeitem', { level: 2 }).first().click();
  await settled(page);
  const opening = await longest();
  await startField(page);
  for (let key = 0; key < TIMED_KEYS; key++) await timeKey(page);
  const size = `${(largest.size / 1e6).toFixed(1)} MB`;
  return { ...LARGEST, result: `${size}: no task over ${opening} ms in opening, or ${await longest()} ms in typing` };
}

async function cloneOf(api: Client, name: string, cloneName: string): Promise<Revision> {
  const { items } = await api.call('GET /revisions', { query: { repository: 'corpus', package: name } });
  return api.create(`drafts/${cloneName}/first`, { type: 'clone', from: items[0]?.id ?? '' });
}

/** The first key of the largest resource. */
async function editedPlace(api: Client, draft: Revision): Promise<{ file: string; line: number }> {
  const { resources } = readPackage(filesFromTexts(await api.files(draft)));
  const size = ({ file, document }: Resource): number => (/\.ya?ml$/.test(file) ? document.text.length : 0);
  const target = resources.reduce((a, b) => (size(b) > size(a) ? b : a));
  return { file: target.file, line: positionOf(target, ['apiVersion']).line };
}

async function settled(page: Page): Promise<void> {
  await page.locator('.monaco-editor.focused').waitFor();
  await page.locator(`${PROBLEMS}[aria-busy=false]`).waitFor();
}

/** Adds a field at the cursor, and leaves the cursor in its value. */
async function startField(page: Page): Promise<void> {
  await settled(page);
  await page.keyboard.insertText('edit: 1\n');
  await page.keyboard.press('ArrowLeft');
  await settled(page);
}

async function timeKey(page: Page): Promise<number> {
  const clock = await page.locator(PROBLEMS).evaluateHandle((panel) => ({
    elapsed: new Promise<number>((resolve) => {
      let pressed = 0;
      addEventListener('keydown', ({ timeStamp }) => (pressed = timeStamp), { capture: true, once: true });
      const observer = new MutationObserver(() => {
        if (panel.ariaBusy === 'true') return;
        observer.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - pressed));
      });
      observer.observe(panel, { attributeFilter: ['aria-busy'] });
    }),
  }));
  const answer = page.waitForResponse(/\/preview/);
  await page.keyboard.press('7');
  const response = await answer;
  const elapsed = await clock.evaluate(({ elapsed }) => elapsed);
  if (!response.ok() || (await response.json()).status === 'failed') throw new Error(`No render at ${page.url()}.`);
  return elapsed;
}
