import { fireEvent, screen, within } from '@testing-library/react';
import { expect, it } from 'vitest';
import { sampleRevision } from '../api/samples.test.support';
import { sectionNames, sections } from '../ui/sections';
import { sectionAt } from './current-section';
import { showScreen } from './screens.test.support';

const linksOf = (name: string) => within(screen.getByRole('navigation', { name })).getAllByRole('link');
const title = (name: string) => screen.findByRole('heading', { name, level: 1 });
const marked = (navigation: string) =>
  linksOf(navigation)
    .filter((link) => link.hasAttribute('aria-current'))
    .map((link) => link.textContent.trim());

function press(keys: string) {
  for (const key of keys.split(' ')) fireEvent.keyDown(document.body, { key });
}

it('reaches every page by its keys, marks its section, and leads on to the rest of that', async () => {
  showScreen('/nowhere');
  await title('Not found');
  expect(linksOf('Main').map((link) => link.textContent)).toEqual([
    'Inbox',
    'Packages',
    'Fleet',
    'Rollouts',
    'Settings',
  ]);
  for (const name of sectionNames) {
    for (const page of sections[name]) {
      press(page.keys);
      await title(page.title);
      expect(marked('Main')).toEqual([name]);
      const others = sections[name].filter((other) => other !== page).map(({ to }) => to);
      if (others.length > 0) expect(linksOf(`Pages of ${name}`).map((it) => it.getAttribute('href'))).toEqual(others);
    }
  }
});

it("leaves a page's tab the keys that it shares with the navigation", async () => {
  showScreen('/revisions/web/history', { '/revisions/web': { ...sampleRevision({ id: 'web' }), refusals: {} } });
  await screen.findByRole('navigation', { name: 'Revision' });
  press('g l');
  await expect.poll(() => marked('Revision'), { timeout: 60_000 }).toEqual(['Lineage']);
  press('?');
  expect((await screen.findByRole('dialog')).textContent).not.toContain('Policies');
});

it.each([
  ['/revisions/sites.web.first/files', undefined, 'Packages'],
  ['/repositories/sites/package', undefined, 'Packages'],
  ['/repositories/sites/targets', undefined, 'Packages'],
  ['/drafts/review', undefined, 'Inbox'],
  ['/rollouts/abc', undefined, 'Rollouts'],
  ['/clusters/edge/variants', undefined, 'Settings'],
  ['/objects/PackageVariantSet/web', undefined, 'Fleet'],
  ['/objects/ValidatingAdmissionPolicy/limits', undefined, 'Settings'],
  ['/objects/new', 'Repository', 'Settings'],
  ['/objects/new', undefined, 'Fleet'],
  ['/nowhere', undefined, undefined],
])('puts %s (%s) under %s', (pathname, kind, section) => {
  expect(sectionAt(pathname, kind)).toBe(section);
});
