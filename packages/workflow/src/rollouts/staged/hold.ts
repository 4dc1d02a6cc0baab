import { type Files, remembered } from '@veranda/krm';
import type { ControlRepository } from '@veranda/store';
import { type Check, type CheckOutcome, errorAt } from '../../checks/list/check';
import { isOpen, type Rollout, type Site } from './rollout';
import { readRollouts } from './rollout-records';

/** Where a revision stands in a rollout. */
export interface Membership {
  readonly rollout: Rollout;
  readonly stage: number;
  readonly site: Site;
}

const membersOf = remembered(
  (rollout: Rollout): Map<string, Membership> =>
    new Map(rollout.stages.flatMap(({ sites }, stage) => sites.map((site) => [site.id, { rollout, stage, site }]))),
);

function membershipsOf(files: Files, id: string): Membership[] {
  return readRollouts(files).flatMap(({ rollout }) => membersOf(rollout).get(id) ?? []);
}

/** The rollout that is to publish a revision. */
export function rolloutHolding(files: Files, id: string): Membership | undefined {
  return membershipsOf(files, id).find(({ rollout, stage, site }) => {
    // A job that is being cancelled may still have the site in hand.
    if (rollout.job?.isCancelled && stage === rollout.current) return true;
    return isOpen(rollout) && !rollout.isWithdrawn && stage >= rollout.current && !site.isSkipped;
  });
}

/** Keeps a bulk approval, or a pull request, from publishing a site before its stage. */
export function rolloutCheck(records: ControlRepository): Check {
  const outcomeOf = (files: Files, id: string, version: string): CheckOutcome | undefined => {
    const held = rolloutHolding(files, id);
    if (!held) {
      const undone = membershipsOf(files, id).find(
        ({ rollout, site }) => rollout.isWithdrawn && site.version === version,
      );
      return undone && { summary: `It was part of "${undone.rollout.title}", which was rolled back`, findings: [] };
    }
    const { rollout, stage, site } = held;
    const place = `the stage ${rollout.stages[stage]?.name} of the rollout "${rollout.title}"`;
    if (rollout.state === 'running' && stage === rollout.current && !site.isSkipped)
      return { summary: `It is due in ${place}`, findings: [] };
    const remedy = 'Continue the rollout. To approve this by itself, skip it there or abort the rollout.';
    return { summary: `It waits for ${place}`, findings: [errorAt('in-rollout', remedy)] };
  };
  return {
    name: 'rollout',
    holdsBack: 'approving',
    async stateFor(revisions): Promise<string> {
      const files = await records.read();
      return revisions.map(({ id, stored }) => outcomeOf(files, id, stored.version)?.summary).join();
    },
    async run({ revision: { id, stored } }): Promise<CheckOutcome | undefined> {
      return stored.lifecycle === 'Proposed' ? outcomeOf(await records.read(), id, stored.version) : undefined;
    },
  };
}
