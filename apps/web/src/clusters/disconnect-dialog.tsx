import { Text } from '@mantine/core';
import type { Cluster } from '@veranda/api';
import type { ReactNode } from 'react';
import { useApiMutation } from '../api/queries';
import { notifyDone } from '../ui';
import { FormDialog } from '../ui/form-dialog';

export function DisconnectDialog({ cluster, onClose }: { cluster: Cluster; onClose: () => void }): ReactNode {
  const { name, porch } = cluster;
  const disconnect = useApiMutation('DELETE /clusters/:name', () => {
    notifyDone(`Disconnected ${name}.`);
    onClose();
  });
  return (
    <FormDialog
      title={`Disconnect ${name}?`}
      submitLabel="Disconnect"
      danger
      mutation={disconnect}
      onSubmit={() => disconnect.mutate({ params: { name } })}
      onClose={onClose}
    >
      <Text>
        Veranda stops contacting it{porch && ", and showing its Porch's packages"}. Nothing in the cluster is changed.
      </Text>
    </FormDialog>
  );
}
