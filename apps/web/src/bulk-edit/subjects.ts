import type { EditGroup, EditSelection } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import { countOf } from '../ui';

/** A package, or one of its targets. */
export interface Subject {
  readonly repository: string;
  readonly package: string;
  readonly target?: string | undefined;
}

/** A repository's name holds no slash. */
function packageKey(subject: Subject): string {
  return `${subject.repository}/${subject.package}`;
}

export function subjectName(subject: Subject): string {
  return subject.target ? `${subject.repository}/${subject.target}` : packageKey(subject);
}

export function countOfSubjects(subjects: readonly Subject[]): string {
  const targets = subjects.filter(({ target }) => target).length;
  const packages = subjects.length - targets;
  return [packages > 0 && countOf(packages, 'package'), targets > 0 && countOf(targets, 'target')]
    .filter(Boolean)
    .join(' and ');
}

/** A package that is selected as a whole takes in its targets. */
export function selectionsOf(subjects: readonly Subject[]): EditSelection[] {
  return [...groupBy(subjects, packageKey).values()].map((same) => {
    const { repository, package: name } = same[0] as Subject;
    const targets = same.flatMap(({ target }) => target ?? []);
    return { repository, package: name, ...(targets.length === same.length && { targets }) };
  });
}

/** The packages that a preview gives a draft, without the targets in which it fails. */
export function selectionsToDraft(asked: readonly EditSelection[], groups: readonly EditGroup[]): EditSelection[] {
  const outcomes = groupBy(
    groups.flatMap(({ status, members }) => members.map((member) => ({ ...member, status }))),
    packageKey,
  );
  return asked.flatMap((selection) => {
    const own = outcomes.get(packageKey(selection)) ?? [];
    const changed = own.find(({ status }) => status === 'changed' || status === 'conflicts');
    if (!changed) return [];
    const sound = own.flatMap(({ status, target }) => (status !== 'failed' && status !== 'skipped' && target) || []);
    return {
      ...selection,
      state: changed.state,
      ...(own.some(({ status }) => status === 'failed') && { targets: sound }),
    };
  });
}
