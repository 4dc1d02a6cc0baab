import type { Locator } from '@playwright/test';
import { openShops } from '../support/fleet';
import { expect, test } from './support/fixtures';

test('a double click, a held key or Enter twice acts once', async ({ page, api }) => {
  await api.register('sites', { deployment: true });
  await openShops(api, [{ repositories: [{ name: 'sites', packageNames: ['north'] }] }], () => []);
  const draft = await api.create('sites/web/first');
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const writes: string[] = [];
  page.on('request', (request) => {
    const what = request.url().split('/').at(-1) ?? '';
    if (request.method() !== 'GET' && what !== 'preview') writes.push(what);
  });
  /** The second click comes only once the first has had its effect. */
  const slowDoubleClick = async (target: Locator, effect: () => Promise<void>) => {
    await target.click();
    await effect();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };

  await test.step('a rollout', async () => {
    await page.goto('/fleet');
    await page.getByRole('link', { name: 'Roll out to 1 site' }).click();
    await button('Roll out to 1 site').dblclick();
    await expect(page.getByText('1 of 1 done')).toBeVisible();
    expect(writes.splice(0)).toEqual(['jobs']);
  });

  await test.step('a comment, by two clicks that the page cannot tell for a double click', async () => {
    await page.goto(`/revisions/${draft.id}/discussion`);
    await page.getByLabel('Your comment on this revision').fill('Once');
    await button('Add comment').evaluate((element: HTMLElement) => [element.click(), element.click()]);
    await expect(page.getByRole('listitem').filter({ hasText: 'Once' })).toHaveCount(1);
    expect(writes.splice(0)).toEqual(['comments']);
  });

  await test.step('the second click lands on the button that took the place of the first', async () => {
    await api.save(draft, { 'list.yaml': 'items:\n  - a\n  - b\n  - c\n' });
    await page.goto(`/revisions/${draft.id}/files?path=list.yaml&show=form`);
    const items = page.getByRole('textbox', { name: /^items/ });
    await slowDoubleClick(button('Remove items[0]'), () => expect(items).toHaveCount(2));
    await expect(items.first()).toHaveValue('b');
    await slowDoubleClick(button('Discard edits'), () => expect(button('Keep editing')).toBeFocused());
    await button('Discard').click();
  });

  await test.step('a held key does not type into the dialog that it opened', async () => {
    await page.keyboard.down('n');
    await expect(page.getByLabel('Path')).toBeFocused();
    await page.keyboard.down('n');
    await page.keyboard.up('n');
    await expect(page.getByLabel('Path')).toHaveValue('');
    await page.keyboard.press('Escape');
  });

  await test.step('the second Enter does not confirm the dialog that the first opened', async () => {
    await page.goto(`/revisions/${(await api.publish(await api.create('sites/db/first'))).id}/history`);
    await button('New revision').focus();
    // The keys carry their own times, so the machine's speed plays no part.
    const session = await page.context().newCDPSession(page);
    const timestamp = Date.now() / 1000;
    const enter = async (after: number) => {
      const key = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13, timestamp: timestamp + after };
      await session.send('Input.dispatchKeyEvent', { ...key, type: 'keyDown', text: '\r' });
      await session.send('Input.dispatchKeyEvent', { ...key, type: 'keyUp' });
    };
    await enter(0);
    await expect(page.getByLabel('Draft name')).toBeFocused();
    await enter(0.2);
    await page.getByLabel('Draft name').fill('second');
    await enter(0.3);
    await expect(page).toHaveURL(/db\.second/);
    expect(writes.splice(0)).toEqual(['revisions']);
  });
});
