import type { Revision } from '@veranda/api';
import { revisionLabel } from '../../ui/names';

/** A change of lifecycle, by the last part of its route. */
export type Step = `${'propose' | 'approve' | 'reject'}${'' | '-deletion'}` | 'edit';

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
  edit: { question: 'Edit', submit: 'Begin edits', done: 'Began edits to' },
  reject: { question: 'Reject', submit: 'Reject', done: 'Rejected', needsReason: true },
  'propose-deletion': { question: 'Propose to delete', submit: 'Propose deletion', done: 'Proposed to delete' },
  'approve-deletion': { question: 'Delete', submit: 'Delete revision', done: 'Deleted' },
  'reject-deletion': { question: 'Keep', submit: 'Keep it published', done: 'Kept' },
};

/** The words for the branch's revision, whose deletion removes the package. */
export const removalSteps: Readonly<Partial<Record<Step, StepWords>>> = {
  'approve-deletion': { question: 'Remove', submit: 'Remove from the branch', done: 'Removed' },
};

/** The words where a step goes through a pull request. */
export const requestSteps: Readonly<Partial<Record<Step, StepWords>>> = {
  approve: { question: 'Approve', submit: 'Approve and merge', done: 'Published' },
};

/** The words for edits to someone else's pull request. */
export const foreignSteps: Readonly<Partial<Record<Step, StepWords>>> = {
  propose: { question: 'Push the edits to', submit: 'Push', done: 'Pushed to' },
  approve: { question: 'Approve', submit: 'Approve and merge', done: 'Merged' },
};

/** What a step will do on the git host, where it goes through a pull request. */
export function requestConsequenceOf(step: Step, { pullRequest }: Revision, hasApi: boolean): string | undefined {
  const isShared = (pullRequest?.revisions ?? 1) > 1;
  switch (step) {
    case 'propose':
      if (pullRequest?.foreign) return `This adds one commit to ${pullRequest.branch}, and keeps all that is there.`;
      return hasApi
        ? 'A pull request with its impact is opened on the git host.'
        : 'Veranda pushes a branch, from which you open a pull request on the git host.';
    case 'propose-deletion':
      return 'If that changes the branch, it goes by pull request.';
    case 'approve':
    case 'approve-deletion':
      if (pullRequest?.foreign) return 'This merges the commit that you reviewed, if the git host allows it now.';
      if (!hasApi) return 'It takes effect when someone merges its pull request on the git host.';
      return `Its pull request is merged as soon as the git host allows${isShared ? ', and its other revisions are approved too' : ''}.`;
    case 'reject':
    case 'reject-deletion':
      if (pullRequest?.state !== 'open') return undefined;
      if (isShared) return 'It leaves its pull request, and the other revisions stay.';
      return hasApi
        ? 'Its pull request is closed until it is proposed again.'
        : 'Close its pull request on the git host too.';
    case 'edit':
      return undefined;
  }
}

/** What a step will do to a draft or a tag. `siblings` are the revisions of the package. */
export function consequenceOf(step: Step, revision: Revision, siblings: readonly Revision[]): string {
  switch (step) {
    case 'propose':
      return 'The draft goes to review, and cannot be edited unless it is rejected.';
    case 'approve':
      return revision.plain
        ? "This puts the change on the repository's branch as one commit, where GitOps tools will find it."
        : "This tags a new revision and puts it on the repository's branch, where GitOps tools will find it.";
    case 'edit':
      return 'The edits are kept apart until you push them, and then reach its branch as one commit.';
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

export function removalOf(variant: string | null | undefined): string {
  const rest = variant ? `The variant ${variant} is deleted, and the tags stay.` : 'Its tags stay.';
  return `The package leaves the branch in one commit, so GitOps tools will stop deploying it. ${rest}`;
}

function deletionOf(revision: Revision, siblings: readonly Revision[]): string {
  const label = revisionLabel(revision);
  const tag = `Deleting removes the tag of ${label}`;
  if (!revision.latest) return `${tag}. The branch does not change.`;
  const isFirst = !siblings.some((other) => other.revision > 0 && other.revision < revision.revision);
  return `${tag}, and puts back what the branch held before ${label} was approved. ${
    isFirst ? 'If the package was new, that takes it off the branch.' : 'GitOps tools will deploy that again.'
  }`;
}
