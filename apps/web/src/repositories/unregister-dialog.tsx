import { Text } from '@mantine/core';
import type { Repository } from '@veranda/api';
import type { ReactNode } from 'react';
import { useApiMutation } from '../api/queries';
import { Notice, notifyDone } from '../ui';
import { FormDialog } from '../ui/form-dialog';

export function UnregisterDialog({ repository, onClose }: { repository: Repository; onClose: () => void }): ReactNode {
  const { name, url, porch } = repository;
  const unregister = useApiMutation('DELETE /repositories/:name', () => {
    notifyDone(`Unregistered ${name}.`);
    onClose();
  });
  return (
    <FormDialog
      title={`Unregister ${name}?`}
      submitLabel="Unregister"
      danger
      mutation={unregister}
      onSubmit={() => unregister.mutate({ params: { name } })}
      onClose={onClose}
    >
      <Text style={{ overflowWrap: 'anywhere' }}>
        {porch
          ? `It is removed from the Porch of ${porch.cluster}, for everyone.`
          : 'Veranda stops showing its packages.'}{' '}
        Nothing in <code>{url}</code> is deleted{!porch && ', drafts included'}, and you can register it again.
      </Text>
      {porch && (
        <Notice tone="warn">Drafts and proposals that Porch keeps in its database, and not in git, are lost.</Notice>
      )}
    </FormDialog>
  );
}
