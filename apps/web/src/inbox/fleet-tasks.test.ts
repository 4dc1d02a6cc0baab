import type { VersionSummary } from '@veranda/api';
import { expect, it } from 'vitest';
import { sampleRevision } from '../api/samples.test.support';
import { fleetTasks } from './fleet-tasks';

function summaries(counts: Partial<VersionSummary>): string[] {
  const stages = { published: 0, proposed: 0, draft: 0, blocked: 0, working: 0 };
  const version = { upstream: sampleRevision(), isLatest: true, sites: 5, behind: 0, ...stages };
  return fleetTasks([{ ...version, proposedRollBacks: 0, proposedRemovals: 0, ...counts }]).map((it) => it.summary);
}

it('does not list a roll back as an approval of the revision that it leaves', () => {
  expect(summaries({ proposed: 5, proposedRollBacks: 3 })).toEqual([
    '3 sites are waiting for approval of a roll back',
    '2 sites are waiting for approval',
  ]);
});

it('does not ask to unblock a site that waits for its removal', () => {
  expect(summaries({ blocked: 5, proposedRemovals: 4 })).toEqual(['1 site is blocked']);
});
