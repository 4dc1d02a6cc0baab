import { Checkout, git } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { Edited, kptPackage } from '../edits/edits.test.support';
import { AUTHOR, startHarness, submitterOf } from '../testing/harness';
import { withJob } from './job-record';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: old\n';
const patiently = { timeout: 60_000 };

/** The job is not stored yet. */
async function prepared() {
  const edited = await Edited.open(kptPackage('db', { 'secret.yaml': SECRET }));
  const { jobs, records } = edited.veranda.deps;
  const field = { kind: 'Secret', path: 'stringData.password', value: 'hunter2' };
  const request = { action: 'edit', workspace: 'bump', ...edited.request({ field }) } as const;
  const job = await jobs.prepare('1', request, submitterOf(AUTHOR));
  const store = (fields = {}) => records.update(AUTHOR, 'Leave', (files) => withJob(files, { ...job, ...fields }));
  const history = () => git(edited.veranda.controlUrl, 'log', '--all', '--patch');
  return { edited, jobs, request, job, store, history };
}

describe('the values in the request of a job', () => {
  it('are not in the control repository, and the job still resumes', async () => {
    const { edited, jobs, store, history } = await prepared();
    await store();
    await expect.poll(async () => (await jobs.get('1')).done, patiently).toBe(1);
    expect(edited.lines('db')).toContain('+  password: hunter2');

    const decisions = [{ signature: 'none', resolution: { text: 'hunter2' } }] as const;
    const resolved = await edited.veranda.runJob({
      action: 'resolve',
      revisions: [{ id: 'r.db.bump' }],
      decisions: [...decisions],
    });
    expect(resolved.done).toBe(1);
    expect(history()).toContain('jobs/1.json');
    expect(history()).not.toContain('hunter2');
  });

  it('serve a retry, but not that of another job', async () => {
    const { edited, jobs, store } = await prepared();
    await store({ isCancelled: true, id: 'copy' });
    await expect(jobs.retry('copy', submitterOf(AUTHOR))).rejects.toThrow(/Start a new job/);
    await store({ isCancelled: true });
    await jobs.retry('1', submitterOf(AUTHOR));
    await expect.poll(async () => (await jobs.get('1')).done, patiently).toBe(1);
    expect(edited.lines('db')).toContain('+  password: hunter2');
  });
});

it('does not resume a job whose cancellation was reverted with git, also on a server that never saw it', async () => {
  const { edited, jobs, request, job, store } = await prepared();
  const witness = await jobs.prepare('2', { ...request, workspace: 'other' }, submitterOf(AUTHOR));
  const { controlUrl, deps } = edited.veranda;
  await jobs.close();
  await store();
  await jobs.cancel(job.id, AUTHOR);
  // Jobs are taken up from the newest, so once this one has ended the other has had its turn.
  await deps.records.update(AUTHOR, 'Leave', (files) => withJob(files, { ...witness, startedAt: '2000' }));
  const colleague = new Checkout(controlUrl).switchTo('veranda-records');
  colleague.git('revert', '--no-edit', 'HEAD^');
  colleague.push();

  const replica = (await startHarness({ controlUrl })).deps.jobs;
  await expect.poll(async () => (await replica.get('2')).state, patiently).toBe('finished');
  expect((await replica.get('1')).state).toBe('interrupted');
});
