import { ActionIcon, Menu, Text } from '@mantine/core';
import { IconDots } from '@tabler/icons-react';
import { useIsMutating } from '@tanstack/react-query';
import { useMatchRoute, useNavigate } from '@tanstack/react-router';
import type { Refusals, RevisionAction } from '@veranda/api';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useLackOf } from '../../account/use-session';
import { actionWords, blockerOf, labelOf, type RevisionState } from '../../catalog/actions';
import { useRepository } from '../../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../../ui';

const ApplyToOthersDialog = lazy(async () => ({
  default: (await import('../../bulk-edit/apply-to-others-dialog')).ApplyToOthersDialog,
}));

/** `denied` is what the user may not do, whatever the checks say. */
export function ActionBar({ state, denied }: { state: RevisionState; denied: Refusals }): ReactNode {
  const navigate = useNavigate();
  const isResolving = useMatchRoute()({ to: '/revisions/$id/conflicts' });
  const actions = state.actions.filter((action) => action !== 'resolve' || !isResolving);
  const cluster = useRepository(state.revision.repository)?.porch?.cluster;
  const [next, ...others] = actions;
  // It takes two writes, and a dialog that opened between them would name a version that is about to go.
  const isCatchingUp = useIsMutating({ mutationKey: ['POST /revisions/:id/catch-up'] }) > 0;
  const [isApplying, setApplying] = useState(false);
  const { lifecycle, hasConflicts } = state.revision;
  const mayApply =
    !useLackOf('author', 'some repository') && !hasConflicts && (lifecycle === 'Draft' || lifecycle === 'Proposed');
  const second = next === 'approve' ? others[0] : undefined;
  const start = (action: RevisionAction): unknown => {
    const { id } = state.revision;
    if (action === 'resolve') return navigate({ to: '/revisions/$id/conflicts', params: { id } });
    if (action === 'variant')
      return navigate({ to: '/objects/new', search: { kind: 'PackageVariant', from: id, cluster } });
    return navigate({ to: '.', search: (old) => ({ ...old, action }), replace: true });
  };
  useShortcuts(
    'Revision',
    actions.map((action) => ({
      ...actionWords[action],
      label: labelOf(action, state.revision),
      // Its dialog says what a failed check holds back.
      enabled: !denied[action],
      run: () => start(action),
    })),
  );
  useShortcuts('Revision', [{ label: 'Apply to others', enabled: mayApply, run: () => setApplying(true) }]);
  if (!next) return null;
  return (
    <>
      {second && (
        <ActionButton variant="default" disabledReason={blockerOf(second, state)} onClick={() => start(second)}>
          {labelOf(second, state.revision)}
        </ActionButton>
      )}
      <ActionButton
        variant={next === 'approve' && state.revision.pullRequest?.approvedBy ? 'default' : undefined}
        color={actionWords[next].danger ? 'red' : undefined}
        disabledReason={isCatchingUp ? 'It is being brought up to date.' : blockerOf(next, state)}
        onClick={() => start(next)}
      >
        {labelOf(next, state.revision)}
      </ActionButton>
      <Menu width={220}>
        <Menu.Target>
          <ActionIcon variant="default" size={30} aria-label="More actions" disabled={others.length === 0 && !mayApply}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {mayApply && <Menu.Item onClick={() => setApplying(true)}>Apply to others…</Menu.Item>}
          {others.map((action) => {
            const { danger } = actionWords[action];
            const blocker = blockerOf(action, state);
            return (
              <Menu.Item
                key={action}
                c={danger ? 'var(--bad)' : undefined}
                disabled={!!blocker}
                onClick={() => start(action)}
              >
                {labelOf(action, state.revision)}
                {blocker && <Text size="xs">{blocker}</Text>}
              </Menu.Item>
            );
          })}
        </Menu.Dropdown>
      </Menu>
      <Suspense>
        {isApplying && <ApplyToOthersDialog draft={state.revision} onClose={() => setApplying(false)} />}
      </Suspense>
    </>
  );
}
