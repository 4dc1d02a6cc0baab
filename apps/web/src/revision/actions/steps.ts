import type { Revision } from '@veranda/api';
import { revisionLabel } from '../../ui/names';

/** A change of lifecycle, by the last part of its route. */
export type Step = `${'propose' | 'approve' | 'reject'}${'' | '-deletion'}`;

interface StepWords {
  /** Goes before the revision's name in the dialog's title. */
  readonly question: string;
  readonly submit: string;
  readonly done: string;
  readonly needsReason?: boolean;
}

export const steps: Readonly<Record<Step, StepWords>> = {
  propose: { question: 'Propose', submit: 'Propose', done: 'Proposed' },
  approve: { question: 'Approve', submit: 'Approve and publish', done: 'Published' },
  reject: { question: 'Reject', submit: 'Reject', done: 'Rejected', needsReason: true },
  'propose-deletion': { question: 'Propose to delete', submit: 'Propose deletion', done: 'Proposed to delete' },
  'approve-deletion': { question: 'Delete', submit: 'Delete revision', done: 'Deleted' },
  'reject-deletion': { question: 'Keep', submit: 'Keep it published', done: 'Kept' },
};

/** What a step will do. `siblings` are the revisions of the package. */
export function consequenceOf(step: Step, revision: Revision, siblings: readonly Revision[]): string {
  switch (step) {
    case 'propose':
      return 'The draft goes to review, and cannot be edited unless it is rejected.';
    case 'approve':
      return "This tags a new revision and puts it on the repository's branch, where GitOps tools will find it.";
    case 'reject':
      return 'The proposal becomes a draft again, with all its changes.';
    case 'propose-deletion':
      return `Nothing is deleted until that is approved. ${deletionOf(revision, siblings)}`;
    case 'approve-deletion':
      return `${deletionOf(revision, siblings)} Veranda cannot undo this.`;
    case 'reject-deletion':
      return 'The proposal to delete it is withdrawn, and it stays published.';
  }
}

function deletionOf(revision: Revision, siblings: readonly Revision[]): string {
  const leavesBranch = 'takes the package off the branch, so GitOps tools will stop deploying it.';
  if (revision.onBranch) return `Deleting ${leavesBranch}`;
  const tag = `Deleting removes the tag of ${revisionLabel(revision)}`;
  if (!revision.latest) return `${tag}. The branch does not change.`;
  const previous = Math.max(0, ...siblings.filter(({ id }) => id !== revision.id).map((other) => other.revision));
  const rewinds = `puts v${previous} back on the branch, so GitOps tools will deploy v${previous} again.`;
  return `${tag} and, unless the branch has changed since, ${previous === 0 ? leavesBranch : rewinds}`;
}
