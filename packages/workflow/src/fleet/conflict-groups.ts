import type { Conflict, Sides } from '@veranda/merge';
import { readContent } from '../drafts/draft-content';
import { hasConflictGate } from '../merging/conflict-gate';
import { openConflicts } from '../merging/open-merge';
import type { VariantStatus } from '../variants/variants-api';
import { type Examined, examineOpen, type Member, perRevision } from './examine';

interface OpenConflict {
  readonly conflict: Conflict;
  readonly labels: Sides<string>;
}

/** One conflict, as the first of its sites has it. */
export interface ConflictGroup extends OpenConflict {
  readonly sites: Member[];
}

const conflictsOf = perRevision(async (revision): Promise<OpenConflict[]> => {
  const merge = hasConflictGate(revision.kptfile) ? (await readContent(revision)).merges.at(-1) : undefined;
  // In other merges the sides are people, so that one choice would mean something else at each site.
  if (merge?.kind !== 'upgrade') return [];
  return openConflicts(merge).map((conflict) => ({ conflict, labels: merge.labels }));
});

/** The open conflicts of upgrades, the most widespread first. */
export async function groupConflicts(
  variants: readonly VariantStatus[],
): Promise<{ groups: ConflictGroup[]; unreadable: Examined<unknown>['unreadable'] }> {
  const { findings, unreadable } = await examineOpen(variants, (revision) => conflictsOf(revision));
  const groups = new Map<string, ConflictGroup>();
  for (const [member, conflicts] of findings) {
    for (const open of conflicts) {
      const group = groups.get(open.conflict.signature) ?? { ...open, sites: [] };
      groups.set(open.conflict.signature, group);
      if (group.sites.at(-1) !== member) group.sites.push(member);
    }
  }
  return { groups: [...groups.values()].sort((a, b) => b.sites.length - a.sites.length), unreadable };
}
