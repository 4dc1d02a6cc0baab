import { act, screen } from '@testing-library/react';
import { expect, it, vi } from 'vitest';
import { sampleChange, sampleRevision } from '../api/samples.test.support';
import { showScreen } from './screens.test.support';

const EMPTY = { items: [] };
const repository = (name: string, demo: boolean) => ({ name, demo, role: 'admin', state: 'ready' });
const proposal = (id: string, repository = 'sites') => ({
  kind: 'review',
  summary: `Proposal ${id}`,
  revision: sampleRevision({ id, repository, lifecycle: 'Proposed', revision: 0 }),
});
const row = (id: string) => screen.findByRole('link', { name: new RegExp(`Proposal ${id}`) });

it('says what a row changes once it is on screen, and asks about no other', async () => {
  const reveals = new Map<Element, () => void>();
  vi.stubGlobal(
    'IntersectionObserver',
    class {
      constructor(private readonly tell: (entries: object[]) => void) {}
      observe(target: Element) {
        reveals.set(target.closest('a')!, () => this.tell([{ target, isIntersecting: true }]));
      }
      disconnect() {}
    },
  );
  const changes = [sampleChange({ before: 2, after: 4 })];
  const summary = { changes, total: 1, resources: 1, files: 1, targets: 3 };
  showScreen('/', {
    '/inbox': { items: ['a', 'b', 'gone'].map((id) => proposal(id)), pending: 0 },
    '/fleet/versions': EMPTY,
    '/revisions/a/summary': summary,
    '/revisions/b/summary': summary,
  });
  const [a, b, gone] = [await row('a'), await row('b'), await row('gone')];
  for (const shown of [a, gone]) act(reveals.get(shown)!);
  await screen.findByText('Its changes could not be read');
  await screen.findByText(/3 targets/);
  expect(a.textContent).toContain('replicas 2 → 4 Deployment/web · 3 targets');
  expect(b.textContent).not.toContain('replicas');
});

it('promises that nothing is deployed only while the demo is all there is', async () => {
  const answers = {
    '/repositories': { items: [repository('demo-sites', true)] },
    '/inbox': { items: [proposal('a', 'demo-sites'), proposal('b')], pending: 0 },
    '/fleet/versions': EMPTY,
  };
  const client = showScreen('/', answers);
  await screen.findByText(/nothing is deployed/);

  answers['/repositories'].items.push(repository('sites', false));
  await client.invalidateQueries();
  await screen.findByText(/Only demo-sites is for practice/);
  expect(screen.queryByText(/nothing is deployed/)).toBeNull();
  expect((await row('a')).textContent).toContain('Demo');
  expect((await row('b')).textContent).not.toContain('Demo');
});
