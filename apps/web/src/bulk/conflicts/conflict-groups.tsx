import type { UseQueryResult } from '@tanstack/react-query';
import type { AnswerOf } from '@veranda/api';
import type { ReactNode } from 'react';
import { EmptyState, QueryState } from '../../ui';
import { useIsRunning } from '../jobs/job-status';
import { UnreadableSites } from '../site-names';
import { GroupWorkbench } from './group-workbench';

interface Props {
  readonly query: UseQueryResult<AnswerOf<'GET /fleet/conflicts'>>;
  readonly empty: ReactNode;
}

export function ConflictGroups({ query, empty }: Props): ReactNode {
  // The drafts that stand for the groups are losing their conflicts.
  if (useIsRunning('resolve')) return <EmptyState title="Applying the decisions…" />;
  return (
    <QueryState query={query}>
      {({ items: [first, ...others], unreadable }) => (
        <>
          <UnreadableSites sites={unreadable} />
          {first ? <GroupWorkbench groups={[first, ...others]} /> : empty}
        </>
      )}
    </QueryState>
  );
}
