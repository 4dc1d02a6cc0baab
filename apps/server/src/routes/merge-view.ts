import type * as api from '@veranda/api';
import type { Files } from '@veranda/krm';
import { type Change, type Conflict, describeConflict, formatSteps, type Subject } from '@veranda/merge';
import { authorsOf, type ComputeDeps, type OpenMerge, reviewOf, SIDE_NAMES, sideLabels } from '@veranda/workflow';

export function withField<T extends Subject>(subject: T): Omit<T, 'path'> & Pick<api.Change, 'path' | 'field'> {
  return { ...subject, path: [...subject.path], field: formatSteps(subject.path) };
}

export function changeView(change: Change): api.Change {
  return withField(change);
}

export function conflictView(conflict: Conflict, kind: OpenMerge['kind']): api.Conflict {
  const { base = null, upstream = null, local = null, hunks, overwrite } = conflict;
  const summary = describeConflict(conflict, SIDE_NAMES[kind]);
  const { clashes: _clashes, reason: _reason, ...shown } = conflict;
  return {
    ...withField(shown),
    summary,
    base,
    upstream,
    local,
    hunks: hunks && [...hunks],
    overwrite: overwrite && { ...overwrite, setters: [...overwrite.setters] },
  };
}

/** With the files of the draft that the merge is open in, each conflict says what those hold. */
export async function mergeView(
  { compute }: ComputeDeps,
  merge: OpenMerge | undefined,
  draft?: Files,
): Promise<api.MergeReport> {
  if (!merge) return { kind: null, labels: null, items: [], taken: [], kept: [], settled: [], notices: [] };
  const { conflicts, taken, kept, notices, held } = await compute(reviewOf, merge, draft);
  return {
    kind: merge.kind,
    labels: sideLabels(merge),
    authors: authorsOf(merge),
    items: conflicts.map((conflict) => ({ ...conflictView(conflict, merge.kind), held: held.get(conflict.id) })),
    taken: taken.map(changeView),
    kept: kept.map(changeView),
    settled: merge.settled.map(withField),
    notices: notices.map(withField),
  };
}
