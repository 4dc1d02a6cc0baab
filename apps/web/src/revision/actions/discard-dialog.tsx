import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../../api/queries';
import { blockerOf, type RevisionState } from '../../catalog/actions';
import { notifyDone, revisionTitle } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { keepEdits } from '../../unsaved/unsaved-store';
import { useLeave } from './use-leave';

export function DiscardDialog({ state, onClose }: { state: RevisionState; onClose: () => void }): ReactNode {
  // Work that someone saves while this dialog is open must not be discarded unseen.
  const [revision] = useState(state.revision);
  const leave = useLeave(revision);
  const isForeign = !!revision.pullRequest?.foreign;
  const subject = `${isForeign ? 'the edits to ' : ''}${revisionTitle(revision)}`;
  const discard = useApiMutation('DELETE /revisions/:id', () => {
    // Or they would turn up in the next draft of this name.
    keepEdits(revision.id, undefined);
    notifyDone(`Discarded ${subject}.`);
    return isForeign ? onClose() : leave();
  });
  return (
    <FormDialog
      title={`Discard ${subject}?`}
      submitLabel="Discard"
      danger
      disabledReason={blockerOf('discard', state)}
      mutation={discard}
      onSubmit={() => discard.mutate({ params: { id: revision.id }, query: { version: revision.version } })}
      onClose={onClose}
    >
      <Text>
        {isForeign
          ? 'This deletes the edits that are not pushed, for everyone. The pull request is not touched.'
          : `This deletes the ${revision.lifecycle === 'Proposed' ? 'proposal' : 'draft'} and all of its changes, for everyone${revision.pullRequest?.number ? ', and closes its pull request' : ''}. Published revisions are not touched.`}{' '}
        Veranda cannot undo this.
      </Text>
    </FormDialog>
  );
}
