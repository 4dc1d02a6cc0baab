import type { Denied, GroupMember } from '@veranda/api';

export type BulkStep = 'propose' | 'approve' | 'reject' | 'catch-up' | 'discard';

interface StepRules {
  readonly verb: string;
  readonly keys: string;
  readonly consequence: string;
  /** What there must be for it to be offered. */
  readonly needs: string;
  readonly right: keyof Denied;
  readonly needsReason?: boolean;
  /** No history would keep one. */
  readonly hasNoNote?: boolean;
  readonly isDestructive?: boolean;
  readonly appliesTo: (member: Candidate) => boolean;
}

export interface Candidate extends GroupMember {
  readonly hasConflicts: boolean;
}

const isProposal = ({ revision }: Candidate): boolean => revision.lifecycle === 'Proposed';

export const bulkSteps: Readonly<Record<BulkStep, StepRules>> = {
  propose: {
    verb: 'Propose',
    keys: 'shift+p',
    consequence: 'Each draft is checked on its own. One that does not render, or has a gate to meet, stays a draft.',
    needs: 'draft without conflicts',
    right: 'propose',
    appliesTo: ({ revision, hasConflicts }) => revision.lifecycle === 'Draft' && !hasConflicts,
  },
  approve: {
    verb: 'Approve',
    keys: 'shift+a',
    consequence:
      'Each is checked again, and published on its branch, where GitOps picks it up. One that has changed since you opened this is refused.',
    needs: 'proposal',
    right: 'decide',
    appliesTo: isProposal,
  },
  reject: {
    verb: 'Reject',
    keys: 'shift+r',
    consequence:
      'Each proposal goes back to being a draft, with your reason in its history. A rejected roll back leaves its site as it was.',
    needs: 'proposal',
    right: 'decide',
    needsReason: true,
    appliesTo: isProposal,
  },
  'catch-up': {
    verb: 'Update',
    keys: 'shift+u',
    consequence:
      'Each that is behind its branch takes in what was published meanwhile, which may open conflicts. Such a proposal becomes a draft again. The others stay as they are.',
    needs: 'draft or proposal',
    right: 'save',
    hasNoNote: true,
    appliesTo: () => true,
  },
  discard: {
    verb: 'Discard',
    keys: 'shift+x',
    consequence:
      'Each is deleted with its edits and its discussion, and taken out of its pull request. This cannot be undone. One that has changed since you selected it is refused.',
    needs: 'draft or proposal',
    right: 'delete',
    hasNoNote: true,
    isDestructive: true,
    appliesTo: () => true,
  },
};
