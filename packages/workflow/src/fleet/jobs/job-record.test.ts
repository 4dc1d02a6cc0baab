import { describe, expect, it } from 'vitest';
import { type JobRecord, readJob, withJob } from './job-record';

describe('a stored job', () => {
  it.each([
    { take: 'local' },
    { take: 'local', remedy: 'unmark' },
    { take: 'upstream', remedy: 'exclude' },
    { yaml: 'replicas: 3' },
    { text: 'a line\n' },
  ] as const)('keeps the decision %j whole', (resolution) => {
    const job: JobRecord = {
      id: 'one',
      title: 'Resolve',
      by: { name: 'Editor', email: 'editor@example.com' },
      startedAt: '2026-01-01T00:00:00.000Z',
      request: { action: 'resolve', variants: ['edge'], decisions: [{ signature: 'replicas', resolution }] },
      items: [],
      isCancelled: false,
      claim: null,
    };
    expect(readJob(withJob(new Map(), job), 'one')).toEqual(job);
  });
});
