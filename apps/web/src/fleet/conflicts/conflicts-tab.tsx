import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { EmptyState, QueryState } from '../../ui';
import { useIsRunning } from '../jobs/job-status';
import { UnreadableSites } from '../site-names';
import { useFleet, useFleetFilter } from '../use-fleet';
import { GroupWorkbench } from './group-workbench';

export function ConflictsTab(): ReactNode {
  const groups = useQuery({ ...apiQuery('GET /fleet/conflicts', { query: useFleetFilter() }), gcTime: 0 });
  // The drafts that stand for the groups are losing their conflicts.
  if (useIsRunning('resolve')) return <EmptyState title="Applying the decisions…" />;
  return (
    <QueryState query={groups}>
      {({ items: [first, ...others], unreadable }) => (
        <>
          <UnreadableSites sites={unreadable} />
          {first ? <GroupWorkbench groups={[first, ...others]} /> : <NoConflicts />}
        </>
      )}
    </QueryState>
  );
}

function NoConflicts(): ReactNode {
  const search = useFleetFilter();
  const sites = useFleet().data?.items ?? [];
  const review = sites.some(({ open }) => open) && (
    <Button renderRoot={(props) => <Link to="/fleet/review" search={search} {...props} />}>Review the changes</Button>
  );
  return (
    <EmptyState icon={IconChecks} title="No conflicts with the blueprint" action={review}>
      {sites.some(({ conflicts }) => conflicts > 0)
        ? "Conflicts between two people's edits differ at each site. Open those from the list of sites."
        : 'When a rollout meets edits that sites have made, each distinct conflict appears here once.'}
    </EmptyState>
  );
}
