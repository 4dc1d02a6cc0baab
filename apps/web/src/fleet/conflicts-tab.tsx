import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { ConflictGroups } from '../bulk/conflicts/conflict-groups';
import { EmptyState } from '../ui';
import { useFleet, useFleetFilter } from './use-fleet';

export function ConflictsTab(): ReactNode {
  const groups = useQuery({ ...apiQuery('GET /fleet/conflicts', { query: useFleetFilter() }), gcTime: 0 });
  return <ConflictGroups query={groups} empty={<NoConflicts />} />;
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
