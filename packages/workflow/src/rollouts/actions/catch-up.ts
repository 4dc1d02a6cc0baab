import { z } from 'zod';
import { countOf } from '../../basics/words';
import { readContent } from '../../catalog/content';
import type { Intent } from '../../catalog/intent';
import { underCheck } from '../../checks/list/check';
import { stalenessCheck } from '../../checks/list/staleness';
import { runChecks } from '../../checks/run-checks';
import type { DirectWork, Done, JobAction } from '../../jobs/job-action';
import { openConflictsOf } from '../../merging/conflicts';
import { catchUp } from '../../revisions/merges/catch-up';
import { type ActionDeps, countOfItems, intentsOf, namedRevisions, revisionTargets } from './targets';
import { together } from './together';

const schema = namedRevisions.extend({ action: z.literal('catch-up') });
export type CatchUpRequest = z.infer<typeof schema>;

/** Brings up to date those that could not be approved otherwise. Other proposals stay proposals. */
export function catchUpAction(deps: ActionDeps): JobAction<CatchUpRequest> {
  return {
    schema,
    targetsOf: (request) => revisionTargets(deps, request),
    titleOf: (request) => `Bring ${countOfItems(request)} up to date`,
    workFor(request, user): DirectWork {
      const intentOf = intentsOf(request, user.actor);
      return together(deps, user, intentOf, (own) => ({ run: (name) => catchUpIfStale(own, intentOf(name)) }));
    },
  };
}

async function catchUpIfStale(deps: Parameters<typeof catchUp>[0], intent: Intent): Promise<Done> {
  const found = await deps.catalog.latest(intent.id);
  const checks = await runChecks(underCheck(deps, found), [stalenessCheck]);
  if (checks.every(({ passed }) => passed)) return { revision: found.id, message: 'Up to date already' };
  const { revision, note } = await catchUp(deps, intent);
  const conflicts = (await openConflictsOf(deps, ...(await readContent(revision)).merges)).length;
  const outcome = `Brought up to date${conflicts > 0 ? `, with ${countOf(conflicts, 'conflict')}` : ''}`;
  return { revision: revision.id, message: note ? `${outcome}. ${note}` : outcome };
}
