import { type RevisionAction, revisionActionNames } from '@veranda/api';

export type ActionName = Exclude<RevisionAction, 'resolve' | 'variant'>;

/** The actions that open a dialog. `?action=` on any tab of a revision names the open one. */
export const actionNames = revisionActionNames.filter(
  (name): name is ActionName => name !== 'resolve' && name !== 'variant',
);
