import type { GroupMember } from '@veranda/api';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useAllowed } from '../../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../../ui';
import { useSubjects } from '../subjects';

const StagesDialog = lazy(async () => ({ default: (await import('./stages-dialog')).StagesDialog }));

export function StagesButton(props: { members: readonly GroupMember[]; disabledReason?: string | false }): ReactNode {
  // The approval is of the versions of the moment when it was chosen.
  const [chosen, choose] = useState<readonly GroupMember[]>();
  const { allowed, denial } = useAllowed(
    props.members,
    ({ revision }, deniedIn) => deniedIn(revision.repository).decide,
  );
  const reason = denial || props.disabledReason || (allowed.length === 0 && 'There is no proposal among these.');
  const open = (): void => choose(allowed);
  useShortcuts(useSubjects().title, [{ keys: 'shift+s', label: 'Approve in stages', enabled: !reason, run: open }]);
  return (
    <>
      <ActionButton variant="default" disabledReason={reason} onClick={open}>
        Approve in stages…
      </ActionButton>
      <Suspense>{chosen && <StagesDialog members={chosen} onClose={() => choose(undefined)} />}</Suspense>
    </>
  );
}
