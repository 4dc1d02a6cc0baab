import type { Place, Subject } from '@veranda/api';
import { countOf } from '../ui';

export function countOfSubjects(subjects: readonly Subject[]): string {
  const targets = subjects.filter(({ target }) => target).length;
  const packages = subjects.length - targets;
  return [packages > 0 && countOf(packages, 'package'), targets > 0 && countOf(targets, 'target')]
    .filter(Boolean)
    .join(' and ');
}

export function placeOf({ repository, package: name, target }: Subject): Place {
  return { repository, package: name, target };
}
