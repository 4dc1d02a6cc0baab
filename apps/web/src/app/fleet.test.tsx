import { fireEvent, screen, within } from '@testing-library/react';
import type { Site } from '@veranda/api';
import { expect, it, vi } from 'vitest';
import { sampleRevision, sampleSite, sampleUpstream } from '../api/samples.test.support';
import { showScreen } from './screens.test.support';

// A table draws only the rows that it has room for.
vi.spyOn(HTMLElement.prototype, 'clientHeight', 'get').mockReturnValue(800);
vi.spyOn(HTMLElement.prototype, 'offsetHeight', 'get').mockReturnValue(40);

const textsOf = (elements: HTMLElement[]) => elements.map((element) => element.textContent);

function showFleet(sites: Site[]) {
  const stages = { published: 0, proposed: 0, draft: 0, blocked: 0, working: 0 };
  const latest = { upstream: sampleUpstream.newer, isLatest: true, sites: 1, behind: sites.length, ...stages };
  showScreen('/fleet', {
    '/repositories': { items: ['sites', 'blueprints'].map((name) => ({ name, role: 'admin', state: 'ready' })) },
    '/fleet': { items: sites, total: sites.length, labels: [] },
    '/fleet/versions': { items: [latest] },
    '/revisions': { items: [sampleUpstream.newer] },
  });
}

it("shows a site's problem beside its labels, and people's own drafts", async () => {
  const hotfix = sampleRevision({ id: 'hotfix', workspace: 'hotfix', revision: 0, lifecycle: 'Draft' });
  showFleet([sampleSite('oslo', { problem: 'There is no v9.' }), sampleSite('riga', { drafts: [hotfix] })]);
  expect((await screen.findByText('There is no v9.')).closest('tbody')?.textContent).toMatch(/oslo.*region=north/);
  expect(screen.getByRole('link', { name: 'hotfix' }).getAttribute('href')).toBe('/revisions/hotfix/changes');
});

it('rolls out from a card to all that it counts, and from the toolbar to the selection', async () => {
  showFleet(['oslo', 'riga', 'turku'].map((name) => sampleSite(name)));
  fireEvent.click(await screen.findByRole('checkbox', { name: 'Select sites/riga' }));
  fireEvent.click(await screen.findByRole('link', { name: 'Roll out to 3 more' }));
  await screen.findByRole('button', { name: 'Roll out to 3 sites' });
  fireEvent.click(screen.getByRole('button', { name: 'Cancel' }));
  fireEvent.click(screen.getByRole('button', { name: 'Roll out' }));
  await screen.findByRole('button', { name: 'Roll out to 1 site' });
});

it("orders the grid's columns as the server does", async () => {
  const lists = { deployments: [], deliveries: [], images: [], charts: [] };
  const items = ['', 'staging', 'uat', 'sandbox'].map((environment) => {
    const names = { name: `web/${environment}`, repository: 'sites', package: '.', application: 'web', cluster: '' };
    return { ...names, ...lists, environment, kind: 'kustomize', revision: null };
  });
  const order = { environments: ['sandbox', 'uat', 'staging'], clusters: [] };
  showScreen('/repositories/sites/targets', {
    '/repositories/sites/targets': { items, pending: 0, unread: [], ...order },
  });
  expect(textsOf(await screen.findAllByRole('columnheader')).join()).toBe(
    'Application,sandbox,uat,staging,Any environment',
  );
});

it('lists the sites that stopped a rollout before others that need a look', async () => {
  const site = (name: string, state: string, hasStoppedIt = false) => ({
    id: name,
    name,
    state,
    hasStoppedIt,
    message: '',
  });
  const sites = [site('a', 'unknown'), site('b', 'failed'), site('c', 'healthy'), site('d', 'syncing', true)];
  const stages = [{ name: 'all', state: 'halted', total: 4, gate: 'manual', sites }];
  const begun = { by: { name: 'Tester' }, createdAt: '2026-01-01T00:00:00Z', events: [], refusals: {} };
  showScreen('/rollouts/r', { '/rollouts/r': { id: 'r', title: 'Web', state: 'stopped', stages, ...begun } });
  const list = await screen.findByRole('region', { name: 'Sites that need a look' });
  expect(textsOf(within(list).getAllByRole('link'))).toEqual(['d', 'b', 'a']);
});
