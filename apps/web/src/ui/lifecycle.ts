import type { Lifecycle } from '@veranda/api';

export const lifecycleWords: Readonly<Record<Lifecycle, string>> = {
  Draft: 'Draft',
  Proposed: 'Proposed',
  Published: 'Published',
  DeletionProposed: 'Deletion proposed',
};

export const lifecycles = Object.keys(lifecycleWords) as Lifecycle[];
