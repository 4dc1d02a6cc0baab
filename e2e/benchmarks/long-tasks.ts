import type { Page } from '@playwright/test';

// The browser reports no shorter task.
const SHORTEST_MS = 50;

/** Gives a function that tells, in milliseconds, what no task of the page has exceeded since it was last called. */
export async function watchTasks(page: Page): Promise<() => Promise<number>> {
  const tasks = await page.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map((task) => task.duration)),
    );
    observer.observe({ type: 'longtask' });
    return durations;
  });
  return async () => Math.round(Math.max(SHORTEST_MS, ...(await tasks.evaluate((durations) => durations.splice(0)))));
}
