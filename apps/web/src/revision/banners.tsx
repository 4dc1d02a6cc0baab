import { Button } from '@mantine/core';
import { useIsMutating } from '@tanstack/react-query';
import { useMatchRoute, useNavigate } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { useApiMutation } from '../api/queries';
import { isUnpublished, type RevisionState } from '../catalog/actions';
import { useHistory } from '../catalog/use-history';
import { useDenied } from '../catalog/use-repositories';
import { PlacedFindings } from '../findings/placed-findings';
import { ActionButton, Notice, notifyDone, notifyError, notifyWarning } from '../ui';
import { VariantDraftNotice } from '../variants/variant-notices';
import { StrandedResults } from '../workbench/result/stranded-results';
import { DeletionNotice } from './actions/deletion-notice';
import { OverwrittenBanner } from './changes/overwritten-banner';
import { PullRequestNotice } from './pull-request-notice';

export function Banners({ state, onSeen }: { state: RevisionState; onSeen: (version: string) => void }): ReactNode {
  const { revision, checks, seenVersion } = state;
  const navigate = useNavigate();
  // News of one's own write can come before its answer.
  const isWriting = useIsMutating() > 0;
  // The workbench shows stranded results itself, but its tab goes when the merge closes.
  const isInWorkbench = useMatchRoute()({ to: '/revisions/$id/conflicts' });
  const staleness = checks?.find((check) => check.name === 'staleness' && !check.passed);
  const outside = checks?.find((check) => check.name === 'outside');
  const ofDeletion = revision.lifecycle === 'DeletionProposed' && checks?.find(({ details }) => details.length > 0);
  const foreign = revision.pullRequest?.foreign;
  const review = (): void => {
    onSeen(revision.version);
    navigate({ to: '/revisions/$id/changes', params: { id: revision.id } });
  };
  return (
    <>
      {revision.lifecycle === 'Proposed' && revision.version !== seenVersion && !isWriting && (
        <Notice
          banner
          tone="warn"
          title="This proposal changed while you were looking at it."
          action={
            <Button variant="default" onClick={review}>
              Review the new version
            </Button>
          }
        >
          What you read before may no longer hold.
        </Notice>
      )}
      <PullRequestNotice revision={revision} />
      {ofDeletion && (
        <Notice banner tone={ofDeletion.passed ? 'warn' : 'bad'} title={`${ofDeletion.summary}.`}>
          <PlacedFindings revisionId={revision.id} findings={ofDeletion.findings} />
        </Notice>
      )}
      {outside && (
        <Notice banner tone="warn" title={`${outside.summary}.`} action={!foreign && <SetAsideButton state={state} />}>
          {outside.details.join(' ')}
        </Notice>
      )}
      {staleness && (
        <Notice
          banner
          tone="warn"
          title={`${staleness.summary}.`}
          action={!foreign?.isFork && <CatchUpButton state={state} />}
        >
          {staleness.details.join(' ')}
          {revision.lifecycle === 'Proposed' && !foreign && ' It then needs proposing again.'}
          {foreign?.isFork && ' Only its author can, since it is in a fork.'}
        </Notice>
      )}
      {!revision.hasConflicts && !isInWorkbench && <StrandedResults revisionId={revision.id} items={[]} />}
      <DeletionNotice revision={revision} />
      <VariantDraftNotice revision={revision} />
      <OverwrittenBanner revision={revision} />
      {isUnpublished(revision) && <Remark revision={revision} />}
    </>
  );
}

function SetAsideButton({ state: { revision } }: { state: RevisionState }): ReactNode {
  const denied = useDenied(revision.repository);
  const navigate = useNavigate();
  const params = { id: revision.id };
  // The step in the history names the new branch.
  const setAside = useApiMutation('POST /revisions/:id/set-aside', () => {
    notifyDone('Those changes are now on a branch of their own, to merge with git.');
    return navigate({ to: '/revisions/$id/history', params });
  });
  return (
    <ActionButton
      variant="default"
      loading={setAside.isPending}
      disabledReason={denied.save}
      onClick={() => setAside.mutateAsync({ params, body: { version: revision.version } }).catch(notifyError)}
    >
      Set aside
    </ActionButton>
  );
}

function CatchUpButton({ state }: { state: RevisionState }): ReactNode {
  const { revision, hasUnsavedEdits, checks } = state;
  const denied = useDenied(revision.repository);
  const navigate = useNavigate();
  const params = { id: revision.id };
  const catchUp = useApiMutation('POST /revisions/:id/catch-up', ({ hasConflicts, note }) => {
    if (note) notifyWarning(note);
    return hasConflicts
      ? navigate({ to: '/revisions/$id/conflicts', params })
      : notifyDone('Up to date, with no conflicts.');
  });
  const blocker =
    (hasUnsavedEdits && 'Save your edits first.') ||
    (revision.hasConflicts && 'Resolve the conflicts first.') ||
    (checks?.some(({ name }) => name === 'outside') && 'Set aside the changes outside the package first.');
  return (
    <ActionButton
      variant="default"
      loading={catchUp.isPending}
      disabledReason={denied.save ?? blocker}
      onClick={() => catchUp.mutateAsync({ params, body: { version: revision.version } }).catch(notifyError)}
    >
      Bring up to date
    </ActionButton>
  );
}

/** What was said when the revision was last proposed or sent back, which is what its next reader needs. */
function Remark({ revision }: { revision: Revision }): ReactNode {
  const history = useHistory(revision.id).data;
  const last = history?.items.find(({ action }) => ['proposed', 'rejected', 'reopened'].includes(action));
  const isProposed = revision.lifecycle === 'Proposed';
  if (!last?.message || last.action !== (isProposed ? 'proposed' : 'rejected')) return null;
  return (
    <Notice banner title={`${isProposed ? 'Proposed' : 'Rejected'} by ${last.actor.name}:`}>
      {last.message}
    </Notice>
  );
}
