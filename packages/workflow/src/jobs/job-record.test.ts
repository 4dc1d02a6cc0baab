import { withTexts } from '@veranda/krm';
import { expect, it } from 'vitest';
import { JOB_FORMAT, readJob, readJobs, withJob, withoutOldJobs } from './job-record';

const job = (number: number, more = {}) => ({
  format: JOB_FORMAT,
  id: `job-${number}`,
  title: 'Resolve',
  by: { name: 'Editor', email: 'editor@example.com' },
  startedAt: new Date(number * 1000).toISOString(),
  request: { action: 'resolve', variants: ['edge'], decisions: [{ signature: 'a', resolution: { take: 'local' } }] },
  items: [{ variant: 'edge', state: 'done', message: '' }],
  isCancelled: false,
  claim: null,
  resumes: 0,
  ...more,
});

it('keeps a request whole, and reads a record without a number as format 1', () => {
  const { format: _format, resumes: _resumes, ...released } = job(1);
  expect(readJob(withJob(new Map(), job(1)), 'job-1')).toEqual(job(1));
  expect(readJob(withJob(new Map(), released), 'job-1')).toEqual(job(1, { format: 1 }));
});

it('prunes old jobs, but never an unfinished one or one of a later format', () => {
  const items = [{ variant: 'edge', state: 'waiting', message: '' }];
  const old = [job(0), job(1, { items }), job(2, { items, isCancelled: true })];
  const recent = Array.from({ length: 30 }, (_, at) => job(10 + at));
  const later = withTexts(new Map(), [['jobs/job-3.json', JSON.stringify(job(3, { format: JOB_FORMAT + 1 }))]]);

  const kept = withoutOldJobs([...old, ...recent].reduce(withJob, later), () => false);
  expect(readJobs(kept).map(({ id }) => id)).toEqual([...recent.map(({ id }) => id).reverse(), 'job-1']);
  expect(kept.get('jobs/job-3.json')).toBe(later.get('jobs/job-3.json'));
});
