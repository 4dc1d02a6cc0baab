import { ActionIcon, Menu, Text } from '@mantine/core';
import { IconDots } from '@tabler/icons-react';
import { useIsMutating } from '@tanstack/react-query';
import { useMatchRoute, useNavigate } from '@tanstack/react-router';
import type { Refusals, RevisionAction } from '@veranda/api';
import type { ReactNode } from 'react';
import { actionWords, blockerOf, labelOf, type RevisionState } from '../../catalog/actions';
import { useRepository } from '../../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../../ui';

/** `denied` is what the user may not do, whatever the checks say. */
export function ActionBar({ state, denied }: { state: RevisionState; denied: Refusals }): ReactNode {
  const navigate = useNavigate();
  const isResolving = useMatchRoute()({ to: '/revisions/$id/conflicts' });
  const actions = state.actions.filter((action) => action !== 'resolve' || !isResolving);
  const cluster = useRepository(state.revision.repository)?.porch?.cluster;
  const [next, ...others] = actions;
  // It takes two writes, and a dialog that opened between them would name a version that is about to go.
  const isCatchingUp = useIsMutating({ mutationKey: ['POST /revisions/:id/catch-up'] }) > 0;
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
          <ActionIcon variant="default" size={30} aria-label="More actions" disabled={others.length === 0}>
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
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
    </>
  );
}
