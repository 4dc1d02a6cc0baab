import { lackOf, type Subject } from '@veranda/api';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { useRepositories } from '../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../ui';

const EditDialog = lazy(async () => ({ default: (await import('./edit-dialog')).EditDialog }));

export const PromoteDialog = lazy(async () => ({ default: (await import('./promote-dialog')).PromoteDialog }));

const KINDS = {
  edit: {
    label: 'Edit…',
    keys: 'e',
    help: 'Edit the selected',
    hint: 'Select what to edit first.',
    Dialog: EditDialog,
  },
  promote: {
    label: 'Promote…',
    keys: 'm',
    help: 'Promote into the selected',
    hint: 'Select where a change is to go first.',
    Dialog: PromoteDialog,
  },
};

/** Why the user may not make drafts for these. */
export function useEditDenial(subjects: readonly Subject[]): string | undefined {
  const names = new Set(subjects.map(({ repository }) => repository));
  const chosen = useRepositories()?.filter(({ name }) => names.has(name)) ?? [];
  const denial = chosen.map(({ name, role }) => lackOf('author', role, `"${name}"`)).find(Boolean);
  return useLackOf('author', 'some repository') ?? denial;
}

export function EditButton({
  subjects,
  kind = 'edit',
}: {
  subjects: readonly Subject[];
  kind?: keyof typeof KINDS;
}): ReactNode {
  const { label, keys, help, hint, Dialog } = KINDS[kind];
  // The list may change while the dialog is open.
  const [opened, setOpened] = useState<readonly Subject[]>();
  const obstacle = useEditDenial(subjects) ?? (subjects.length === 0 && hint);
  const open = (): void => setOpened(subjects);
  useShortcuts('Lists', [{ keys, label: help, enabled: !obstacle, run: open }]);
  return (
    <>
      <ActionButton variant="default" disabledReason={obstacle} onClick={open}>
        {label}
      </ActionButton>
      <Suspense>{opened && <Dialog subjects={opened} onClose={() => setOpened(undefined)} />}</Suspense>
    </>
  );
}
