import { currentOf } from '../../catalog/revision';
import { type Check, type CheckOutcome, errorAt } from './check';

/** A stale draft may be reviewed. Only approving it would overwrite something. */
export const stalenessCheck: Check = {
  name: 'staleness',
  holdsBack: 'approving',
  async run({ revision }): Promise<CheckOutcome> {
    const baseline = revision.isPublished ? undefined : await revision.baseline();
    if (!baseline?.stale) return { summary: 'Up to date with what is published', findings: [] };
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
