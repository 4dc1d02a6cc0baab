import { useNavigate, useSearch } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense } from 'react';
import type { RevisionState } from '../../catalog/actions';
import { CloneDialog } from '../../packages/create/clone-dialog';
import { CopyDialog } from '../../packages/create/copy-dialog';
import { RollBackDialog } from '../history/roll-back-dialog';
import { DiscardDialog } from './discard-dialog';
import { RemovalDialog } from './removal-dialog';
import { StepDialog } from './step-dialog';

const UpgradeDialog = lazy(async () => ({ default: (await import('../upgrade/upgrade-dialog')).UpgradeDialog }));

/** The dialog that the address names. */
export function ActionDialog({
  state,
  onSeen,
}: {
  state: RevisionState;
  onSeen: (version: string) => void;
}): ReactNode {
  const { action } = useSearch({ from: '/revisions/$id' });
  const navigate = useNavigate();
  const onClose = (): unknown => navigate({ to: '.', search: (old) => ({ ...old, action: undefined }), replace: true });
  const props = { revision: state.revision, onClose };
  switch (action) {
    case undefined:
      return null;
    case 'upgrade':
      return <Suspense>{state.revision.upstream && <UpgradeDialog {...props} />}</Suspense>;
    case 'copy':
      return <CopyDialog {...props} />;
    case 'clone':
      return <CloneDialog {...props} />;
    case 'roll-back':
    case 'undo':
      return <RollBackDialog key={action} kind={action} {...props} />;
    case 'remove':
      return <RemovalDialog state={state} onClose={onClose} />;
    case 'discard':
      return <DiscardDialog state={state} onClose={onClose} />;
    default:
      return <StepDialog key={action} step={action} state={state} onSeen={onSeen} onClose={onClose} />;
  }
}
