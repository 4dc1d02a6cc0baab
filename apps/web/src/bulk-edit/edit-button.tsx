import { lackOf } from '@veranda/api';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { useRepositories } from '../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../ui';
import type { Subject } from './subjects';

const EditDialog = lazy(async () => ({ default: (await import('./edit-dialog')).EditDialog }));

export function EditButton({ subjects }: { subjects: readonly Subject[] }): ReactNode {
  // The list may change while the dialog is open.
  const [opened, setOpened] = useState<readonly Subject[]>();
  const names = new Set(subjects.map(({ repository }) => repository));
  const chosen = useRepositories()?.filter(({ name }) => names.has(name)) ?? [];
  const denial = chosen.map(({ name, role }) => lackOf('author', role, `"${name}"`)).find(Boolean);
  const obstacle =
    useLackOf('author', 'some repository') ?? (subjects.length === 0 ? 'Select what to edit first.' : denial);
  const open = (): void => setOpened(subjects);
  useShortcuts('Lists', [{ keys: 'e', label: 'Edit the selected', enabled: !obstacle, run: open }]);
  return (
    <>
      <ActionButton variant="default" disabledReason={obstacle} onClick={open}>
        Edit…
      </ActionButton>
      <Suspense>{opened && <EditDialog subjects={opened} onClose={() => setOpened(undefined)} />}</Suspense>
    </>
  );
}
