import { clashingPaths, pathsWithin } from '@veranda/store';
import { currentOf, type Revision } from '../../catalog/revision';
import { overlaysMovedOver } from '../../targets/built-on';
import type { TargetDeps } from '../../targets/indexes';
import { targetsMovedUnder } from '../../targets/revision-impact';
import { type Check, type CheckDeps, type CheckOutcome, errorAt, underCheck } from './check';

/** A stale draft may be reviewed. Only approving it would overwrite something. */
export const stalenessCheck: Check = {
  name: 'staleness',
  holdsBack: 'approving',
  async run({ deps, revision }): Promise<CheckOutcome> {
    if (revision.isPlain && !revision.isPublished) return stalenessOfPlain(deps, revision);
    const baseline = revision.isPublished ? undefined : await revision.baseline();
    if (!baseline?.stale) {
      const overlays = baseline ? await overlaysMovedOver(deps, revision) : [];
      return overlays.length > 0
        ? movedUnder(revision, overlays)
        : { summary: 'Up to date with what is published', findings: [] };
    }
    const current = baseline.current && currentOf(revision.siblings);
    const now = !current
      ? 'It has been deleted.'
      : current.stored.onBranch
        ? `${current.stored.updatedBy.name} changed it on the branch ${current.stored.workspace}.`
        : `The latest revision is ${current.label}.`;
    const finding = errorAt(
      'stale-draft',
      `${now} Bring this draft up to date, so that approving it overwrites nothing.`,
    );
    return { summary: 'The published package changed after this draft began', findings: [finding] };
  },
};

export async function isStale(deps: CheckDeps, revision: Revision): Promise<boolean> {
  return Boolean((await stalenessCheck.run(underCheck(deps, revision)))?.findings.length);
}

const MOST_NAMED = 5;

/** Others change a shared branch all the time. That matters only where it meets the draft's files or its targets. */
async function stalenessOfPlain(deps: TargetDeps, revision: Revision): Promise<CheckOutcome> {
  const files = pathsWithin(clashingPaths(await revision.surroundings()), revision.folder);
  if (files.length > 0) return behind(revision, `Both change ${listOf(files)}.`);
  const targets = await targetsMovedUnder(deps, revision);
  if (targets.length > 0) return movedUnder(revision, targets);
  return { summary: 'Nothing that it depends on has changed on the branch', findings: [] };
}

function movedUnder(revision: Revision, targets: readonly string[]): CheckOutcome {
  return behind(revision, `It changed what goes into ${listOf(targets)}, so the impact may differ.`);
}

function behind({ stored }: Revision, cause: string): CheckOutcome {
  const it = stored.foreign ? 'this pull request' : 'this draft';
  const finding = errorAt('stale-draft', `${cause} Bring ${it} up to date.`);
  return { summary: `The branch changed after ${it} began`, findings: [finding] };
}

function listOf(names: readonly string[]): string {
  return names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ' and more' : '');
}
