import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { ChangeGroups } from '../bulk/review/change-groups';
import { EmptyState } from '../ui';
import { useDraftFilter, useDrafts } from './use-drafts';

const FILL_IN_EVERY_MS = 1500;

export function ReviewTab(): ReactNode {
  // Each replica checks for itself, so no event says that it has.
  const groups = useQuery({
    ...apiQuery('GET /drafts/changes', { query: useDraftFilter() }),
    gcTime: 0,
    refetchInterval: ({ state }) => (state.data?.pending ? FILL_IN_EVERY_MS : false),
  });
  return <ChangeGroups query={groups} empty={<NothingToReview />} />;
}

function NothingToReview(): ReactNode {
  const search = useDraftFilter();
  const toConflicts = useDrafts().data?.items.some(({ hasConflicts }) => hasConflicts) && (
    <Button renderRoot={(props) => <Link to="/drafts/conflicts" search={search} {...props} />}>
      Resolve conflicts
    </Button>
  );
  return (
    <EmptyState icon={IconChecks} title="Nothing to review" action={toConflicts}>
      Drafts and proposals without conflicts appear here. Those that make the same change are reviewed once.
    </EmptyState>
  );
}
