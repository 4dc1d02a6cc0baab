import type { GroupMember, Site } from '@veranda/api';
import { type BulkStep, bulkSteps } from '../../bulk/bulk-steps';

export function membersFor(step: BulkStep, sites: readonly Site[]): GroupMember[] {
  return sites
    .flatMap(({ variant, open, isRollingBack, conflicts }) =>
      open ? [{ variant, revision: open, isRollBack: isRollingBack, hasConflicts: conflicts > 0 }] : [],
    )
    .filter(bulkSteps[step].appliesTo);
}
