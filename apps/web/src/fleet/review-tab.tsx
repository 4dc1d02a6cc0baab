import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { ChangeGroups } from '../bulk/review/change-groups';
import { EmptyState } from '../ui';
import { useFleet, useFleetFilter } from './use-fleet';

export function ReviewTab(): ReactNode {
  const groups = useQuery({ ...apiQuery('GET /fleet/changes', { query: useFleetFilter() }), gcTime: 0 });
  return <ChangeGroups query={groups} empty={<NothingToReview />} />;
}

function NothingToReview(): ReactNode {
  const search = useFleetFilter();
  const hasConflicts = useFleet().data?.items.some(({ conflicts }) => conflicts > 0);
  const toConflicts = hasConflicts && (
    <Button renderRoot={(props) => <Link to="/fleet/conflicts" search={search} {...props} />}>Resolve conflicts</Button>
  );
  return (
    <EmptyState icon={IconChecks} title="Nothing to review" action={toConflicts}>
      Drafts and proposals without conflicts appear here. Sites that make the same change are reviewed once.
    </EmptyState>
  );
}
