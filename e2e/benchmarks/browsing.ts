import { type Browser, chromium, type Page } from '@playwright/test';
import { launchOptions } from '../support/chromium';
import type { Server } from '../support/server';
import { type Figure, median } from './figure';
import { watchTasks } from './long-tasks';

const VISITS = 5;
const PASSES = 3;
const PIXELS_PER_TURN = 2000;

/** What Chromium makes of a server with at least `rows` revisions and something in its inbox. */
export async function browsing({ url }: Server, rows: number): Promise<Figure[]> {
  const browser = await chromium.launch(launchOptions());
  try {
    const times: number[] = [];
    for (let visit = 0; visit < VISITS; visit++) times.push(await firstPaint(browser, url));
    const longest: number[] = [];
    for (let pass = 0; pass < PASSES; pass++)
      longest.push(await scrollThrough(await browser.newPage({ baseURL: url }), rows));
    return [
      {
        work: "First paint of the inbox's items, with an empty browser cache",
        result: `${median(times).toFixed(0)} ms`,
        target: 'under 1 s',
      },
      {
        work: `Scroll through ${rows.toLocaleString('en')} rows`,
        result: `longest task of each pass: ${longest.join(', ')} ms`,
        target: 'no task over 100 ms',
      },
    ];
  } finally {
    await browser.close();
  }
}

async function firstPaint(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: 'commit' });
  const shownAt = await page.waitForFunction(() => document.querySelector('[data-row-link]') && performance.now());
  return Number(await shownAt.jsonValue().finally(() => page.close()));
}

async function scrollThrough(page: Page, rows: number): Promise<number> {
  await page.goto('/revisions');
  await page.locator('[data-row-link]').first().waitFor();
  const longest = await watchTasks(page);
  await page.getByRole('table').evaluate(
    async (table, { rows, pixels }) => {
      while (Number(table.querySelector('tr:nth-last-child(2)')?.ariaRowIndex) <= rows) {
        table.parentElement?.scrollBy(0, pixels);
        await new Promise(requestAnimationFrame);
      }
    },
    { rows, pixels: PIXELS_PER_TURN },
  );
  return longest().finally(() => page.close());
}
