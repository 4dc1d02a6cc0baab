import { Button, Group } from '@mantine/core';
import { useLocation } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Notice } from '../../ui';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { useStore } from '../../ui/store';
import type { Edits } from '../edits';
import { editsByRevision } from '../unsaved-store';
import type { Fate, Leftover } from './leftover';
import { forgetLeftover, setAside } from './leftover-store';
import { useLeftover } from './use-leftover';

const LeftoverDialog = lazy(async () => ({ default: (await import('./leftover-dialog')).LeftoverDialog }));

import { packagePlace } from '../../ui/names';

const FATES: Record<Fate, string> = {
  gone: 'That draft was discarded or merged with git, or its repository unregistered.',
  replaced: 'That draft is gone, and another has taken its name.',
  rewritten: 'That draft was rewritten in git, and the same files changed.',
  proposed: 'That draft was proposed without them. They return to it if it goes back to draft.',
  published: 'That draft was published without them.',
};

/** Watches every draft with unsaved edits, on whatever page, and offers the edits that their draft cannot take. */
export function LeftoverNotices(): ReactNode {
  const [chosen, choose] = useState<Leftover>();
  const unsaved = useStore(editsByRevision.entries);
  const aside = useStore(setAside.entries);
  return (
    <>
      {[...unsaved].map(([id, { value }]) => (
        <WatchedEdits key={id} id={id} edits={value} onChoose={choose} />
      ))}
      {[...aside].map(([key, { value }]) => (
        <LeftoverNotice key={key} leftover={value} onChoose={choose} />
      ))}
      <Suspense>{chosen && <LeftoverDialog leftover={chosen} onClose={() => choose(undefined)} />}</Suspense>
    </>
  );
}

interface Choosing {
  readonly onChoose: (leftover: Leftover) => void;
}

function WatchedEdits({ id, edits, onChoose }: Choosing & { id: string; edits: Edits }): ReactNode {
  const leftover = useLeftover(id, edits);
  return leftover && <LeftoverNotice leftover={leftover} onChoose={onChoose} />;
}

/** In the inbox, and on the pages of its revision and its package. */
function LeftoverNotice({ leftover, onChoose }: Choosing & { leftover: Leftover }): ReactNode {
  const { id, fate, origin } = leftover;
  const { draft } = origin;
  const [isAsking, setAsking] = useState(false);
  const belongsHere = useLocation({
    select: ({ pathname, search }) =>
      pathname === '/' ||
      `${pathname}/`.startsWith(`/revisions/${id}/`) ||
      (pathname === `/repositories/${draft?.repository}/package` && search.name === draft?.package),
  });
  if (!belongsHere) return null;
  const actions = (
    <Group gap="xs" wrap="nowrap" flex="none">
      <Button variant="default" onClick={() => setAsking(true)}>
        Discard edits
      </Button>
      <Button onClick={() => onChoose(leftover)}>
        {fate === 'rewritten' ? 'Merge into the draft' : 'Put in a new draft'}
      </Button>
    </Group>
  );
  const name = draft ? `${packagePlace(draft)} ${draft.workspace}` : id;
  return (
    <>
      <Notice banner tone="warn" title={`You have unsaved edits from ${name}.`} action={actions}>
        {FATES[fate]}
      </Notice>
      {isAsking && (
        <ConfirmDialog
          title="Discard your unsaved edits?"
          confirmLabel="Discard"
          keepLabel="Keep them"
          onConfirm={() => forgetLeftover(leftover)}
          onClose={() => setAsking(false)}
        >
          Only this browser has them. This cannot be undone.
        </ConfirmDialog>
      )}
    </>
  );
}
