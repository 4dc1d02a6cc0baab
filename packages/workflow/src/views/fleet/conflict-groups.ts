import type { Conflict, Sides } from '@veranda/merge';
import type { ComputeDeps } from '../../basics/dependencies';
import { rememberedAsync } from '../../basics/promises';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { openConflictsOf } from '../../merging/conflicts';
import { type GroupableKind, isGroupable } from '../../merging/open-merge';
import { type Candidate, type Examined, examineEach } from './examine';

interface OpenConflict {
  readonly conflict: Conflict;
  readonly kind: GroupableKind;
  readonly labels: Sides<string>;
}

/** One conflict, as the first of its sites has it. */
export interface ConflictGroup extends OpenConflict {
  readonly sites: Candidate[];
}

const conflictsOf = rememberedAsync(async (revision: Revision, deps: ComputeDeps): Promise<OpenConflict[]> => {
  const merge = revision.hasConflicts ? (await readContent(revision)).merges.at(-1) : undefined;
  if (!merge || !isGroupable(merge)) return [];
  return (await openConflictsOf(deps, merge)).map((conflict) => ({
    conflict,
    kind: merge.kind,
    labels: merge.labels,
  }));
});

/** The open conflicts that can be grouped, the most widespread first. */
export async function groupConflicts(
  deps: ComputeDeps,
  candidates: readonly Candidate[],
): Promise<{ groups: ConflictGroup[]; unreadable: Examined<unknown>['unreadable'] }> {
  const { findings, unreadable } = await examineEach(candidates, (revision) => conflictsOf(revision, deps));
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
