import { expect, type Locator, type Page } from '@playwright/test';

export const editorOf = (page: Page, name: string) =>
  page.locator('.monaco-editor', { has: page.getByRole('textbox', { name, exact: true }) });
export const saveButton = (page: Page) => page.getByRole('button', { name: 'Save', exact: true });

export async function openAt(page: Page, id: string, path: string, line: number) {
  await page.goto(`/revisions/${id}/files?path=${path}&line=${line}`);
  await expect(page.getByRole('textbox', { name: path, exact: true })).toBeFocused();
  await page.keyboard.press('End');
}

export async function save(page: Page) {
  await page.keyboard.press('ControlOrMeta+s');
  await expect(saveButton(page)).toHaveAccessibleDescription('Everything is saved');
}

export const problemsOf = (page: Page) => page.getByRole('region', { name: 'Problems' });

/** Monaco replaces a line when it colours it, which leaves it without a box for a moment. */
async function boxOf(text: Locator) {
  for (;;) {
    const box = await text.boundingBox();
    if (box) return box;
  }
}

export async function expectLevel(left: Locator, right: Locator) {
  await expect.poll(async () => (await boxOf(left)).y - (await boxOf(right)).y).toBe(0);
}

/** Rests the pointer on a word. Playwright's own hover would scroll the editor to get past an open hover. */
export async function hoverOn(page: Page, file: string, word: string) {
  const box = await boxOf(editorOf(page, file).locator('.view-lines').getByText(word, { exact: true }).first());
  await page.mouse.move(0, 0);
  await page.mouse.move(box.x + 4, box.y + box.height / 2);
  return page.locator('.monaco-hover:visible');
}
