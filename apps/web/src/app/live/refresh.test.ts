import { QueryClient, QueryObserver } from '@tanstack/react-query';
import { describe, expect, it, vi } from 'vitest';
import { sampleRevision, sampleUpstream } from '../../api/samples.test.support';
import { outdates } from './outdated';
import { refresh } from './refresh';

const clone = sampleRevision({ upstream: sampleUpstream });
const other = sampleRevision({ repository: 'other' });
const of = (id) => ({ params: { id } });
const cache = {
  session: [['GET /session', {}], {}],
  inbox: [['GET /inbox', {}], {}],
  repositories: [['GET /repositories', {}], {}],
  allPackages: [['GET /packages', { query: {} }, 'pages'], { pages: [{ items: [] }] }],
  sitePackages: [
    ['GET /packages', { query: { repository: 'sites' } }, 'pages'],
    { pages: [{ items: [{ head: clone }] }] },
  ],
  otherRevisions: [['GET /revisions', { query: { repository: 'other' } }], { items: [other] }],
  clone: [['GET /revisions/:id', of('clone')], clone],
  cloneChecks: [['GET /revisions/:id/checks', of('clone')], {}],
  cloneOldFiles: [['GET /revisions/:id/files', { ...of('clone'), query: { version: 'a' } }], {}],
  other: [['GET /revisions/:id', of('other')], other],
  otherFiles: [['GET /revisions/:id/files', of('other')], {}],
};

function outdatedBy(events) {
  const client = new QueryClient();
  for (const [key, data] of Object.values(cache)) client.setQueryData(key, data);
  refresh(client, events);
  return Object.keys(cache).filter((name) => client.getQueryState(cache[name][0]).isInvalidated);
}

describe('refresh', () => {
  const always = ['inbox', 'repositories', 'allPackages'];

  it('leaves other repositories alone after a push', () => {
    const outdated = outdatedBy([{ type: 'revisions', repository: 'other' }]);
    expect(outdated).toEqual([...always, 'otherRevisions', 'other', 'otherFiles']);
  });

  it.each(['sites', 'blueprints'])('reads a clone again after a push to %s, but not its old files', (repository) => {
    expect(outdatedBy([{ type: 'revisions', repository }])).toEqual([
      ...always,
      'sitePackages',
      'clone',
      'cloneChecks',
    ]);
  });

  it('reads checks again when a waiver changes', () => {
    expect(outdatedBy([{ type: 'records' }])).toEqual(['session', 'inbox', 'cloneChecks']);
  });

  it('reads lists and revisions again when a repository comes or goes', () => {
    const outdated = outdatedBy([{ type: 'repositories' }]);
    expect(outdated).toEqual(['session', ...always, 'sitePackages', 'otherRevisions', 'clone', 'cloneChecks', 'other']);
  });

  it.each(['variants', 'jobs'])('leaves revisions alone when %s change', (type) => {
    expect(outdatedBy([{ type }])).toEqual([]);
  });

  it.each(['variants', 'revisions', 'records'])('reads a route without a rule again when %s change', (type) => {
    expect(outdates({ type }, { route: 'GET /variants', revisions: [] })).toBe(true);
  });

  it('reads everything again after a lost connection', () => {
    expect(outdatedBy('missed')).toEqual(Object.keys(cache));
  });

  it('asks once more when events overtake an answer', async () => {
    const client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity } } });
    const answers = ['before the push', 'after the push'];
    const queryFn = vi.fn(async () => answers.shift());
    const observer = new QueryObserver(client, { queryKey: ['GET /inbox', {}], queryFn });
    const stop = observer.subscribe(() => {});
    refresh(client, [{ type: 'records' }]);
    refresh(client, [{ type: 'records' }]);
    await vi.waitFor(() => expect(observer.getCurrentResult().data).toBe('after the push'));
    expect(queryFn).toHaveBeenCalledTimes(2);
    stop();
  });
});
