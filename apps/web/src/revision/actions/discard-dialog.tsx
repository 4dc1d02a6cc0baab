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
  const discard = useApiMutation('DELETE /revisions/:id', () => {
    // Or they would turn up in the next draft of this name.
    keepEdits(revision.id, undefined);
    notifyDone(`Discarded ${revisionTitle(revision)}.`);
    return leave();
  });
  return (
    <FormDialog
      title={`Discard ${revisionTitle(revision)}?`}
      submitLabel="Discard"
      danger
      disabledReason={blockerOf('discard', state)}
      mutation={discard}
      onSubmit={() => discard.mutate({ params: { id: revision.id }, query: { version: revision.version } })}
      onClose={onClose}
    >
      <Text>
        This deletes the {revision.lifecycle === 'Proposed' ? 'proposal' : 'draft'} and all of its changes, for
        everyone. Published revisions are not touched. Veranda cannot undo this.
      </Text>
    </FormDialog>
  );
}
