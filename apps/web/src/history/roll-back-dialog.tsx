import { Checkbox, Text, Textarea } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client';
import { useApiMutation } from '../api/queries';
import { useSiblings } from '../packages/use-siblings';
import { DiffSummary } from '../review/diff-summary';
import { notifyDone, notifyError, packageLabel, revisionLabel, revisionTitle } from '../ui';
import { FormDialog } from '../ui/form-dialog';

export function RollBackDialog({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [message, setMessage] = useState('');
  const [publishing, setPublishing] = useState(false);
  const latest = useSiblings(revision)?.find((sibling) => sibling.latest);
  const label = revisionLabel(revision);
  const rollBack = useApiMutation('POST /revisions/:id/roll-back', async (made) => {
    if (made.lifecycle === 'Draft') notifyError(`${label} no longer passes every check, so it was left as a draft.`);
    else if (publishing) await publish(made);
    await navigate({ to: '/revisions/$id/changes', params: { id: made.id } });
  });
  return (
    <FormDialog
      title={`Roll ${packageLabel(revision)} back to ${label}?`}
      submitLabel={publishing ? 'Roll back and publish' : 'Propose to roll back'}
      mutation={rollBack}
      onSubmit={() => rollBack.mutate({ params: { id: revision.id }, body: { message: message.trim() || undefined } })}
      onClose={onClose}
    >
      <Text>This makes a new revision with the files of {label}. No revision is changed or deleted.</Text>
      {latest && <DiffSummary id={revision.id} against={latest.id} />}
      <Textarea
        label="Reason (optional)"
        rows={3}
        maxLength={9000}
        data-autofocus
        value={message}
        onChange={({ currentTarget }) => setMessage(currentTarget.value)}
      />
      <Checkbox
        label="Approve it too, so that it is published at once"
        checked={publishing}
        onChange={({ currentTarget }) => setPublishing(currentTarget.checked)}
      />
    </FormDialog>
  );
}

/** An approval like any other. If it is refused, the proposal stays for someone else to take up. */
function publish({ id, version }: Revision): Promise<void> {
  return call('POST /revisions/:id/approve', { params: { id }, body: { version } }).then(
    (published) => notifyDone(`Published ${revisionTitle(published)}.`),
    notifyError,
  );
}
