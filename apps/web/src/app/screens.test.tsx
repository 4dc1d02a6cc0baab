import { fireEvent, screen, waitFor, within } from '@testing-library/react';
import { describe, expect, it } from 'vitest';
import { sampleRevision, sampleUpstream } from '../api/samples.test.support';
import { showScreen } from './screens.test.support';

const EMPTY = { items: [], total: 0, nextCursor: null };
const heading = (name: string) => screen.findByRole('heading', { name });

describe('what is not there', () => {
  it.each([
    ['/nowhere', 'Page not found'],
    ['/revisions/sites.web.gone/history', 'Revision not found'],
    ['/revisions/sites.web.gone/no-such-tab', 'Page not found'],
    ['/repositories/sites/package?name=web', 'Package not found'],
  ])('%s says "%s"', async (address, title) => {
    showScreen(address, { '/revisions': EMPTY });
    expect((await heading(title)).tagName).toMatch(/^H[12]$/);
  });

  it('says so of a draft that is discarded while it is open', async () => {
    const answers = {
      '/revisions/web': { ...sampleRevision({ id: 'web', lifecycle: 'Draft', revision: 0 }), refusals: {} },
    };
    const client = showScreen('/revisions/web/history', answers);
    await heading('edit');
    delete answers['/revisions/web'];
    await client.invalidateQueries();
    await heading('web edit is gone');
    expect(screen.getByRole('link', { name: 'Go to the package' }).getAttribute('href')).toContain('name=web');
  });

  it('offers to search inside packages for words that name none', async () => {
    showScreen('/packages?q=nginx&repository=sites', {
      '/packages': EMPTY,
      '/repositories': { items: [{ name: 'sites', role: 'admin', state: 'ready' }] },
    });
    const offer = await screen.findByRole('link', { name: 'Search inside packages' });
    expect(offer.getAttribute('href')).toBe('/search?q=nginx&repository=sites');
  });

  it('says that a list cannot be read, and tries again', async () => {
    const answers = { '/packages': new TypeError('Failed to fetch') };
    showScreen('/packages', answers);
    expect((await screen.findByRole('alert')).textContent).toContain('did not answer');
    answers['/packages'] = EMPTY;
    fireEvent.click(screen.getByRole('button', { name: 'Try again' }));
    await heading('Start with a git repository');
  });
});

describe("a revision's actions", () => {
  const proposal = sampleRevision({
    id: 'web',
    lifecycle: 'Proposed',
    revision: 0,
    actions: ['approve', 'reject', 'discard'],
  });
  const checked = (version: string) => ({
    version,
    items: [],
    risks: [],
    actions: proposal.actions,
    refusals: { approve: 'The render fails.' },
  });
  const isDisabled = (name: string) => screen.getByRole('button', { name }).getAttribute('aria-disabled') === 'true';

  it("are disabled with the server's reason", async () => {
    showScreen('/revisions/web/history', {
      '/revisions/web': { ...proposal, refusals: { discard: 'It is read-only.' } },
    });
    fireEvent.click(await screen.findByRole('button', { name: 'More actions' }));
    const discard = within(await screen.findByRole('menu')).getByRole('menuitem', { name: /^Discard/ });
    expect([discard.hasAttribute('disabled'), discard.textContent]).toEqual([true, 'DiscardIt is read-only.']);
    expect(isDisabled('Approve')).toBe(false);
  });

  it('follow the checks of the version on screen, and of no other', async () => {
    const answers = { '/revisions/web': { ...proposal, refusals: {} }, '/revisions/web/checks': checked('a') };
    const client = showScreen('/revisions/web/history', answers);
    await waitFor(() => expect(isDisabled('Approve')).toBe(true));
    expect(screen.getByRole('button', { name: 'Approve' }).getAttribute('aria-description')).toBe('The render fails.');
    expect(isDisabled('Reject')).toBe(false);

    answers['/revisions/web/checks'] = checked('earlier');
    await client.invalidateQueries();
    await waitFor(() => expect(isDisabled('Approve')).toBe(false));
  });
});

it.each([
  [null, 'View'],
  ['viewer', 'Upgrade'],
])('offers an author whose role in the upstream is %s to %s', async (role, verb) => {
  const repositories = [
    { name: 'sites', role: 'author', state: 'ready' },
    { name: 'blueprints', role, state: 'ready' },
  ];
  const item = { kind: 'upgrade', summary: 'web v2 is out', revision: sampleRevision({ upstream: sampleUpstream }) };
  const client = showScreen('/', {
    '/repositories': { items: repositories },
    '/inbox': { items: [item], pending: 0 },
    '/fleet/versions': EMPTY,
  });
  const row = await screen.findByRole('link', { name: /web v2 is out/ });
  await waitFor(() => expect(client.isFetching()).toBe(0));
  await waitFor(() => expect(row.lastElementChild?.textContent).toBe(verb));
});
