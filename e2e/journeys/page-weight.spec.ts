import { gzipSync } from 'node:zlib';
import type { Response } from '@playwright/test';
import { WEB } from '../support/samples';
import { expect, test } from './support/fixtures';

const BUDGET_BYTES = 250_000;

test('the first page loads at most 250 kB of gzipped JavaScript, and Monaco waits until needed', async ({
  page,
  api,
}) => {
  await api.register('sites');
  await api.step('propose', await api.save(await api.create('sites/web/first'), { ...WEB, 'notes.txt': 'A note\n' }));
  const scripts: Response[] = [];
  page.on('response', (response) => {
    if (response.headers()['content-type']?.includes('javascript')) scripts.push(response);
  });
  // Read only when asked for, or a script that arrives as the test ends would leave a read that fails.
  const bodies = () => Promise.all(scripts.map((script) => script.body()));
  const hasMonaco = async () => (await bodies()).some((script) => script.includes('MonacoEnvironment'));

  await page.goto('/');
  const proposal = page.getByRole('region', { name: 'Proposals to review' }).getByRole('link');
  await expect(proposal).toBeVisible();
  const bytes = (await bodies()).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(BUDGET_BYTES);

  await proposal.click();
  await expect(page.getByRole('article', { name: 'notes.txt' })).toContainText('A note');
  expect(await hasMonaco()).toBe(false);
  await page.keyboard.press('t');
  await expect(page.locator('.line-insert').first()).toBeVisible();
  expect(await hasMonaco()).toBe(true);
});
