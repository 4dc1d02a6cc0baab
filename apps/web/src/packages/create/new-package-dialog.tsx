import { TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { FirstDraftDialog } from './first-draft-dialog';

export function NewPackageDialog({ repository, onClose }: { repository?: string; onClose: () => void }): ReactNode {
  const [description, setDescription] = useState('');
  return (
    <FirstDraftDialog
      title="New package"
      source={{ type: 'init', description: description.trim() || undefined }}
      suggested={{ repository, name: '' }}
      onClose={onClose}
      after={
        <TextInput
          label="Description"
          maxLength={1000}
          value={description}
          onChange={(event) => setDescription(event.currentTarget.value)}
        />
      }
    />
  );
}
