import { createContext, useContext } from 'react';
import { countOf } from '../ui';

/** What a screen calls the things that it acts on in bulk. */
export interface Subjects {
  /** The heading of its keys. */
  readonly title: string;
  readonly noun: string;
  /** "3 sites". */
  readonly count: (count: number) => string;
  /** "at 3 sites". */
  readonly at: (count: number) => string;
}

export function subjectsCalled(title: string, noun: string, preposition: string): Subjects {
  return {
    title,
    noun,
    count: (count) => countOf(count, noun),
    at: (count) => `${preposition} ${countOf(count, noun)}`,
  };
}

export const SubjectsContext = createContext(subjectsCalled('Fleet', 'site', 'at'));

export function useSubjects(): Subjects {
  return useContext(SubjectsContext);
}
