import type * as api from '@veranda/api';
import { type Change, type Conflict, describeConflict, formatSteps, type Subject } from '@veranda/merge';
import { type OpenMerge, reportOf, SIDE_NAMES } from '@veranda/workflow';

function withField<T extends Subject>(subject: T): Omit<T, 'path'> & Pick<api.Change, 'path' | 'field'> {
  return { ...subject, path: [...subject.path], field: formatSteps(subject.path) };
}

export function changeView(change: Change): api.Change {
  return withField(change);
}

export function conflictView(conflict: Conflict, kind: OpenMerge['kind']): api.Conflict {
  const { base = null, upstream = null, local = null, hunks } = conflict;
  const summary = describeConflict(conflict, SIDE_NAMES[kind]);
  return { ...withField(conflict), summary, base, upstream, local, hunks: hunks && [...hunks] };
}

export function mergeView(merge: OpenMerge | undefined): api.MergeReport {
  if (!merge) return { kind: null, labels: null, items: [], taken: [], kept: [], settled: [], notices: [] };
  const { conflicts, taken, kept, notices } = reportOf(merge);
  return {
    kind: merge.kind,
    labels: merge.labels,
    items: conflicts.map((conflict) => conflictView(conflict, merge.kind)),
    taken: taken.map(changeView),
    kept: kept.map(changeView),
    settled: merge.settled.map(withField),
    notices: notices.map(withField),
  };
}
