import { Checkout, git } from '@veranda/testing';
import { expect, it } from 'vitest';
import { readContent } from '../../catalog/content';
import { JOB_FORMAT, withJob } from '../../jobs/job-record';
import { setReadiness } from '../../revisions/drafts/set-readiness';
import { saveContent } from '../../revisions/saving/save-content';
import { AUTHOR, intentOf, startHarness } from '../../testing/harness';

const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: shop\ndata:\n  a: old\n';
const KPTFILE = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
pipeline:
  mutators:
    - image: set-namespace:v0.4.1
      configMap: { namespace: shop }
`;

const named = (...revisions) => revisions.map(({ id, stored }) => ({ id, version: stored.version }));
const outcomes = ({ items }) => items.map(({ state, message }) => `${state}: ${message}`);

async function start() {
  const veranda = await startHarness();
  const remote = await veranda.register('sites');
  const draft = await veranda.save(await veranda.create('sites/web/first'), { Kptfile: KPTFILE, 'a.yaml': SETTINGS });
  return { veranda, remote, draft };
}

it('proposes, approves and rolls back packages that have no variant', async () => {
  const { veranda, remote, draft } = await start();
  const drafts = [draft, await veranda.create('sites/db/first')];
  const job = await veranda.runJob({ action: 'propose', revisions: named(...drafts) }, AUTHOR);
  expect(job.items.map(({ variant }) => variant)).toEqual(['sites.web.first', 'sites.db.first']);

  const proposals = await Promise.all(drafts.map(({ id }) => veranda.revision(id)));
  await veranda.runJob({ action: 'approve', revisions: named(...proposals) });
  expect(git(remote, 'tag')).toBe('db/v1\nweb/v1');

  const copy = await veranda.create('sites/web/second', { type: 'copy', from: draft.id });
  const open = await veranda.create('sites/cache/first');
  const second = await veranda.publish(await veranda.replace(copy, 'a.yaml', 'a: old', 'a: new'));
  expect(outcomes(await veranda.runJob({ action: 'rollback', revisions: named(second, open) }))).toEqual([
    'done: Proposed to undo web v2',
    expect.stringMatching(/^failed: cache /),
  ]);
});

it('knows its own render by the content, whatever a save is called', async () => {
  const { veranda, remote, draft } = await start();
  const edited = await veranda.replace(draft, 'a.yaml', 'a: old', 'a: new');
  const content = await readContent(edited);
  const disguised = await veranda.replace(edited, 'a.yaml', 'a: new', 'a: newer');
  await saveContent(veranda.deps, disguised, content, { ...intentOf(disguised), message: 'Render' });
  expect(outcomes(await veranda.runJob({ action: 'propose', revisions: named(draft) }))).toEqual([
    expect.stringMatching(/^failed: .*after you read it/),
  ]);

  const colleague = new Checkout(remote).switchTo('drafts/web/first');
  colleague.commit({ 'web/b.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: other\n' });
  colleague.push();
  await veranda.refresh();
  const pushed = await veranda.revision(draft.id);
  const rendered = await saveContent(veranda.deps, pushed, await readContent(pushed), intentOf(pushed));
  expect(rendered.stored.version).not.toBe(pushed.stored.version);
  expect(outcomes(await veranda.runJob({ action: 'propose', revisions: named(pushed) }))).toEqual(['done: Proposed']);
});

it('takes no removal of a gate for a render', async () => {
  const { veranda, draft } = await start();
  const gated = await setReadiness(veranda.deps, intentOf(draft), { type: 'Tested', gate: true, status: null });
  await setReadiness(veranda.deps, intentOf(gated), { type: 'Tested', gate: false, status: null });
  expect(outcomes(await veranda.runJob({ action: 'propose', revisions: named(gated) }))).toEqual([
    expect.stringMatching(/^failed: .*after you read it/),
  ]);
});

it.each([
  ['is resumed', {}, 'finished'],
  ['waits for a person without a permit', { permit: undefined }, 'interrupted'],
  ['waits for a person once it has stopped three servers', { resumes: 3 }, 'interrupted'],
  [
    'waits for a person if its items are not those of its request',
    { items: [{ variant: 'other', state: 'waiting', message: '' }] },
    'interrupted',
  ],
  ['stays cancelled', { isCancelled: true }, 'cancelled'],
])('a job that nobody runs %s', async (_name, more, state) => {
  const { veranda, draft } = await start();
  const left = (id, revision, fields = {}) => ({
    format: JOB_FORMAT,
    id,
    title: 'Propose',
    by: AUTHOR,
    startedAt: id,
    request: { action: 'propose', revisions: named(revision) },
    items: [{ variant: revision.id, state: 'waiting', message: '' }],
    isCancelled: false,
    claim: { run: 'gone', host: 'elsewhere', pid: 1, at: 0 },
    permit: JSON.stringify({ actor: AUTHOR, id }),
    resumes: 0,
    ...fields,
  });
  // Jobs are taken up from the newest, so once this one has ended the other has had its turn.
  const witness = left('1', await veranda.create('sites/db/first'));
  const { records, jobs } = veranda.deps;
  await records.update(AUTHOR, 'Leave', (files) => withJob(withJob(files, left('2', draft, more)), witness));

  const states = async () => (await jobs.list(() => true)).map((job) => job.state);
  await expect.poll(states, { timeout: 60_000 }).toEqual([state, 'finished']);
  expect((await veranda.revision(draft.id)).stored.lifecycle).toBe(state === 'finished' ? 'Proposed' : 'Draft');
  expect(veranda.logged).toEqual([]);
});
