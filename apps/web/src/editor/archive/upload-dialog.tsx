import { Text } from '@mantine/core';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../../api/queries';
import { useDenied } from '../../repositories/use-repositories';
import { Notice, notifyDone } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { type Archive, ArchiveInput } from './archive-input';

interface Props {
  readonly revision: Revision;
  readonly hasUnsavedEdits: boolean;
  readonly onClose: () => void;
}

export function UploadDialog({ revision, hasUnsavedEdits, onClose }: Props): ReactNode {
  const [archive, setArchive] = useState<Archive>();
  // What someone saves while this is open must not be replaced unseen.
  const [version] = useState(revision.version);
  const upload = useApiMutation('POST /revisions/:id/archive', () => {
    notifyDone(`The draft now has the files of ${archive?.name}.`);
    onClose();
  });
  const denied = useDenied(revision.repository).save;
  const blocker = hasUnsavedEdits ? 'Save or discard your edits first.' : !archive && 'Choose an archive first.';
  return (
    <FormDialog
      title="Upload an archive"
      submitLabel="Replace files"
      disabledReason={denied ?? blocker}
      mutation={upload}
      onSubmit={() => upload.mutate({ params: { id: revision.id }, body: { version, archive: archive?.base64 ?? '' } })}
      onClose={onClose}
    >
      <Text>
        Its files replace all those of this draft, and are rendered. The Kptfile stays if the archive has none.
      </Text>
      <ArchiveInput onChange={setArchive} />
      {hasUnsavedEdits && <Notice tone="warn">You have unsaved edits. Save or discard them first.</Notice>}
    </FormDialog>
  );
}
