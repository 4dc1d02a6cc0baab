import { ActionIcon, Menu, Text } from '@mantine/core';
import { IconDots } from '@tabler/icons-react';
import { useMatchRoute, useNavigate } from '@tanstack/react-router';
import type { RevisionAction } from '@veranda/api';
import type { ReactNode } from 'react';
import { actionWords, blockerOf, type RevisionState } from '../../catalog/actions';
import { useRefusals } from '../../catalog/use-refusals';
import { useRepository } from '../../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../../ui';

export function ActionBar({ state }: { state: RevisionState }): ReactNode {
  const navigate = useNavigate();
  const isResolving = useMatchRoute()({ to: '/revisions/$id/conflicts' });
  const actions = state.actions.filter((action) => action !== 'resolve' || !isResolving);
  const cluster = useRepository(state.revision.repository)?.porch?.cluster;
  const denied = useRefusals(state.revision.id) ?? {};
  const [next = 'propose', ...others] = actions;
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
      // Its dialog says what a failed check holds back.
      enabled: !denied[action],
      run: () => start(action),
    })),
  );
  return (
    <>
      {next === 'approve' && (
        <ActionButton variant="default" disabledReason={blockerOf('reject', state)} onClick={() => start('reject')}>
          {actionWords.reject.label}
        </ActionButton>
      )}
      <ActionButton
        color={actionWords[next].danger ? 'red' : undefined}
        disabledReason={blockerOf(next, state)}
        onClick={() => start(next)}
      >
        {actionWords[next].label}
      </ActionButton>
      <Menu width={220}>
        <Menu.Target>
          <ActionIcon variant="default" size={30} aria-label="More actions">
            <IconDots size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {others.map((action) => {
            const { label, danger } = actionWords[action];
            const blocker = blockerOf(action, state);
            return (
              <Menu.Item
                key={action}
                c={danger ? 'var(--bad)' : undefined}
                disabled={!!blocker}
                onClick={() => start(action)}
              >
                {label}
                {blocker && <Text size="xs">{blocker}</Text>}
              </Menu.Item>
            );
          })}
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
