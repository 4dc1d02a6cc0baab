import { Checkbox } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { ApiError, type Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useSession } from '../../account/use-session';
import { call } from '../../api/client';
import { apiQuery, useApiMutation } from '../../api/queries';
import { RollBackChanges, RollBackSummary } from '../../catalog/roll-back-plan';
import { useDenied } from '../../catalog/use-repositories';
import { notifyDone, notifyError, packageLabel, QueryState, revisionLabel, revisionTitle } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { RemarkInput } from '../../ui/remark-input';

/** `roll-back` undoes all that was published after a revision, and `undo` that revision alone. */
export type RollBackKind = 'roll-back' | 'undo';

interface Props {
  readonly kind: RollBackKind;
  readonly revision: Revision;
  readonly onClose: () => void;
}

export function RollBackDialog({ kind, revision, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const [message, setMessage] = useState('');
  const [wantsToPublish, setWantsToPublish] = useState(false);
  const params = { id: revision.id };
  const plan = useQuery({ ...apiQuery(`GET /revisions/:id/${kind}`, { params }), gcTime: 0 });
  const denied = useDenied(revision.repository);
  const needsOther = useSession().data?.separateApprover;
  const mayPublish = plan.data?.conflicts === 0 && !denied?.decide && !needsOther;
  const publishing = wantsToPublish && mayPublish;
  const rollBack = useApiMutation(`POST /revisions/:id/${kind}`, async (made) => {
    if (made.hasConflicts) return navigate({ to: '/revisions/$id/conflicts', params: made });
    if (made.lifecycle === 'Draft') notifyError(`It was left as a draft. ${await whyNotProposed(made)}`);
    else if (publishing) await publish(made);
    return navigate({ to: '/revisions/$id/changes', params: made });
  });
  const label = revisionLabel(revision);
  const proposing = plan.data?.conflicts ? 'Draft the roll back' : 'Propose to roll back';
  return (
    <FormDialog
      title={kind === 'undo' ? `Undo ${revisionTitle(revision)}?` : `Roll ${packageLabel(revision)} back to ${label}?`}
      submitLabel={publishing ? 'Roll back and publish' : proposing}
      disabledReason={denied?.create ?? plan.error?.message ?? (!plan.data && 'The changes are still loading.')}
      mutation={rollBack}
      onSubmit={() => rollBack.mutate({ params, body: { message: message.trim() || undefined } })}
      onClose={onClose}
    >
      <QueryState query={plan}>
        {(found) => <RollBackSummary plan={found} undoesPushes={revision.plain && kind === 'roll-back'} />}
      </QueryState>
      <RemarkInput label="Reason (optional)" maxLength={9000} value={message} onChange={setMessage} />
      {mayPublish && (
        <Checkbox
          label="Approve it too, so that it is published at once"
          checked={wantsToPublish}
          onChange={({ currentTarget }) => setWantsToPublish(currentTarget.checked)}
        />
      )}
      {plan.data && <RollBackChanges plan={plan.data} />}
    </FormDialog>
  );
}

async function whyNotProposed({ id }: Revision): Promise<string> {
  const checks = await call('GET /revisions/:id/checks', { params: { id } }).catch(() => undefined);
  const failed = checks?.items.filter(({ passed }) => !passed).map(({ summary }) => `${summary}.`);
  return failed?.join(' ') || 'Look at its changes, then propose it.';
}

/** An approval like any other. If it is refused, the proposal stays for someone else to take up. */
function publish({ id, version }: Revision): Promise<void> {
  return call('POST /revisions/:id/approve', { params: { id }, body: { version } }).then(
    (published) =>
      notifyDone(
        published.pullRequest?.approvedBy
          ? `Approved ${revisionTitle(published)}. It waits for its pull request.`
          : `Published ${revisionTitle(published)}.`,
      ),
    (error: unknown) =>
      notifyError(
        error instanceof ApiError && error.document.code === 'unacknowledged-risks'
          ? 'It is proposed, and not published yet. Read its risks, then approve it.'
          : error,
      ),
  );
}
