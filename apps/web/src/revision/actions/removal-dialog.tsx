import { Checkbox, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useSession } from '../../account/use-session';
import { call } from '../../api/client';
import { useApiMutation } from '../../api/queries';
import { blockerOf, type RevisionState } from '../../catalog/actions';
import { useDenied } from '../../catalog/use-repositories';
import { useAcknowledgementOf } from '../../findings/use-acknowledgement';
import { RemovalEffects } from '../../removals/removal-effects';
import { useRemovalPlan } from '../../removals/use-removals';
import { notifyDone, notifyError, packageLabel, QueryState } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { RemarkInput } from '../../ui/remark-input';
import { removalOf } from './steps';

/** Proposes to take a whole package off the branch, from any of its published revisions. */
export function RemovalDialog({ state, onClose }: { state: RevisionState; onClose: () => unknown }): ReactNode {
  const { revision } = state;
  const denied = useDenied(revision.repository);
  const needsOther = useSession().data?.separateApprover;
  const navigate = useNavigate();
  const [typed, setTyped] = useState('');
  const [approving, setApproving] = useState(false);
  const plan = useRemovalPlan([revision]);
  const branch = plan.data?.items[0]?.branch;
  const risks = useAcknowledgementOf(approving && branch ? [branch] : [], { deletion: true });
  const propose = useApiMutation('POST /revisions/:id/propose-deletion', async (proposed) => {
    if (approving && (await approve(proposed, risks.acknowledge)))
      return navigate({ to: '/packages', search: { repository: revision.repository } });
    notifyDone(`Proposed to remove ${packageLabel(revision)}.`);
    return navigate({ to: '/revisions/$id/files', params: proposed, search: {} });
  });
  const message = typed.trim();
  const blocker =
    (!plan.data && 'The plan is being worked out.') ||
    (!branch && 'It is not on the branch.') ||
    (branch?.lifecycle === 'DeletionProposed' && 'Its removal is proposed already.') ||
    risks.reason ||
    (!message && 'Give a reason first.');
  return (
    <FormDialog
      danger
      title={`Remove ${packageLabel(revision)} from the branch?`}
      submitLabel={approving ? 'Remove from the branch' : 'Propose removal'}
      disabledReason={blockerOf('remove', state) ?? blocker}
      mutation={propose}
      onSubmit={() =>
        branch && propose.mutate({ params: { id: branch.id }, body: { version: branch.version, message } })
      }
      onClose={onClose}
    >
      <QueryState query={plan}>
        {({ items }) => (
          <>
            <Text>Nothing changes until that is approved. {removalOf(items[0]?.variant)}</Text>
            <RemovalEffects removals={items} />
          </>
        )}
      </QueryState>
      <RemarkInput label="Reason" value={typed} onChange={setTyped} />
      {!denied.approveDeletion && !needsOther && (
        <Checkbox
          label="Approve it too, so that it is removed at once"
          checked={approving}
          onChange={({ currentTarget }) => setApproving(currentTarget.checked)}
        />
      )}
      {risks.checklist}
    </FormDialog>
  );
}

/** An approval like any other. If it is refused or waits for a pull request, the proposal stays. */
async function approve(proposed: Revision, acknowledge: string[] | undefined): Promise<boolean> {
  try {
    const { pullRequest } = await call('POST /revisions/:id/approve-deletion', {
      params: { id: proposed.id },
      body: { version: proposed.version, acknowledge },
    });
    if (pullRequest?.approvedBy) return false;
    notifyDone(`Removed ${packageLabel(proposed)}.`);
    return true;
  } catch (error) {
    notifyError(error);
    return false;
  }
}
