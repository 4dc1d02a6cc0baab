/** Everything that can be done with a revision. */
export const revisionActionNames = [
  'resolve',
  'propose',
  'approve',
  'edit',
  'reject',
  'discard',
  'upgrade',
  'copy',
  'clone',
  'variant',
  'roll-back',
  'undo',
  'remove',
  'propose-deletion',
  'approve-deletion',
  'reject-deletion',
] as const;
