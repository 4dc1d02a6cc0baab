import { chromium, type Page } from '@playwright/test';
import { launchOptions } from '../support/chromium';
import { LARGE_FILE, publishLargeFiles } from '../support/large-files';
import { Server } from '../support/server';
import type { Figure } from './figure';

// Long enough for what a view does once it has first been drawn.
const SETTLE_MS = 1500;

/** Whether a diff of the corpus's 1 MB files freezes the page. */
export async function benchmarkReview(): Promise<Figure[]> {
  const [server, browser] = await Promise.all([Server.start(), chromium.launch(launchOptions())]);
  try {
    const { first, second } = await publishLargeFiles(server.api);
    const figures: Figure[] = [];
    for (const [change, { id }] of Object.entries({ 'added whole': first, changed: second })) {
      for (const view of ['fields', 'split']) {
        const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
        const result = await showDiff(page, `${server.url}/revisions/${id}/changes?view=${view}`);
        figures.push({
          work: `Diff of a 1 MB file, ${change}, ${view} view`,
          result,
          target: 'the page does not freeze',
        });
        await page.close();
      }
    }
    return figures;
  } finally {
    await Promise.all([browser.close(), server.stop()]);
  }
}

async function showDiff(page: Page, address: string): Promise<string> {
  const tasks: number[] = [];
  await page.exposeFunction('noteTask', (milliseconds: number) => tasks.push(milliseconds));
  await page.addInitScript(
    `new PerformanceObserver((tasks) => tasks.getEntries().forEach(({ duration }) => noteTask(duration)))
      .observe({ type: 'longtask' })`,
  );
  const start = performance.now();
  await page.goto(address);
  await page.getByRole('navigation', { name: 'Changed files' }).getByRole('button', { name: LARGE_FILE }).click();
  await page
    .locator(`article[aria-label="${LARGE_FILE}"] :is(ins, .line-insert)`)
    .first()
    .waitFor({ state: 'attached' });
  const seconds = (performance.now() - start) / 1000;
  await page.waitForTimeout(SETTLE_MS);
  const longest = tasks.length > 0 ? `${Math.round(Math.max(...tasks))} ms` : 'under 50 ms';
  return `shown in ${seconds.toFixed(1)} s; longest task ${longest}`;
}
