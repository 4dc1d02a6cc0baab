import type { Check, Refusals, Revision, RevisionAction, RevisionLink } from '@veranda/api';

export const actionWords: Readonly<Record<RevisionAction, { label: string; keys?: string; danger?: boolean }>> = {
  resolve: { label: 'Resolve conflicts' },
  propose: { label: 'Propose', keys: 'shift+p' },
  approve: { label: 'Approve', keys: 'shift+a' },
  edit: { label: 'Edit', keys: 'shift+e' },
  reject: { label: 'Reject', keys: 'shift+r' },
  upgrade: { label: 'Upgrade', keys: 'shift+g' },
  copy: { label: 'New revision', keys: 'shift+e' },
  clone: { label: 'Clone', keys: 'shift+c' },
  variant: { label: 'Make a variant' },
  'roll-back': { label: 'Roll back to this' },
  undo: { label: 'Undo this revision' },
  remove: { label: 'Remove the package', danger: true },
  discard: { label: 'Discard', danger: true },
  'propose-deletion': { label: 'Propose deletion', danger: true },
  'approve-deletion': { label: 'Approve deletion', danger: true },
  'reject-deletion': { label: 'Reject deletion' },
};

/** Edits to someone else's pull request are a draft, which proposing pushes to its branch. */
export function labelOf(action: RevisionAction, { pullRequest }: Revision): string {
  const own = pullRequest?.foreign && { propose: 'Push to its branch', discard: 'Discard the edits' }[action as string];
  return own ?? actionWords[action].label;
}

export function isUnpublished({ lifecycle }: RevisionLink): boolean {
  return lifecycle === 'Draft' || lifecycle === 'Proposed';
}

/** A revision as it is open in this tab. */
export interface RevisionState extends Pick<Revision, 'actions'> {
  readonly revision: Revision;
  /** Undefined while they are not known; the server enforces them either way. */
  readonly checks: readonly Check[] | undefined;
  readonly refusals: Refusals;
  /** Those that hold whatever the checks say, such as for a missing role. */
  readonly denials: Refusals;
  readonly hasUnsavedEdits: boolean;
  /** The version that the user has had before them. */
  readonly seenVersion: string;
}

/** Why an action cannot be taken now: the server's reason, or one that only this tab knows. */
export function blockerOf(action: RevisionAction, state: RevisionState): string | undefined {
  const { revision, actions, refusals, denials, hasUnsavedEdits, seenVersion } = state;
  if (!actions.includes(action)) return 'The revision has moved on, and this no longer applies.';
  if (denials[action]) return denials[action];
  // The checks are of what is saved, and the edits may be what fixes them.
  if (hasUnsavedEdits && revision.lifecycle === 'Draft' && (action === 'propose' || action === 'upgrade'))
    return 'Save your edits first.';
  if (refusals[action]) return refusals[action];
  return action === 'approve' && seenVersion !== revision.version
    ? 'The proposal changed while you were looking at it. Review the new version first.'
    : undefined;
}
