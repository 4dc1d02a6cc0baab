import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** Fails the test if, in either theme, axe finds something serious on the screen, or it is wider than the window. */
export async function audit(page: Page, screen: string) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    await page.evaluate(settleColours);
    // The default mode opens a second page for the sake of frames, of which there are none.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] })
      .analyze();
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(serious, `${screen}, ${colorScheme}`).toEqual([]);
    if (process.env.VERANDA_SCREENSHOTS) {
      await page.screenshot({ path: `${process.env.VERANDA_SCREENSHOTS}/${screen} ${colorScheme}.png` });
    }
  }
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(overflow, `${screen} overflows`).toBeLessThanOrEqual(0);
}

/** A colour caught halfway through a transition has the contrast of neither end. */
async function settleColours() {
  await new Promise(requestAnimationFrame);
  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
}
