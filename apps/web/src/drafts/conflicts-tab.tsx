import { Button } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { ConflictGroups } from '../bulk/conflicts/conflict-groups';
import { EmptyState } from '../ui';
import { useDraftFilter, useDrafts } from './use-drafts';

export function ConflictsTab(): ReactNode {
  const groups = useQuery({ ...apiQuery('GET /drafts/conflicts', { query: useDraftFilter() }), gcTime: 0 });
  return <ConflictGroups query={groups} empty={<NoConflicts />} />;
}

function NoConflicts(): ReactNode {
  const search = useDraftFilter();
  const drafts = useDrafts().data?.items ?? [];
  const review = drafts.some(({ hasConflicts }) => !hasConflicts) && (
    <Button renderRoot={(props) => <Link to="/drafts/review" search={search} {...props} />}>Review the changes</Button>
  );
  return (
    <EmptyState icon={IconChecks} title="No conflicts to decide together" action={review}>
      {drafts.some(({ hasConflicts }) => hasConflicts)
        ? "Conflicts between two people's edits differ in each draft. Open those from the list."
        : 'Each distinct conflict of these drafts appears here once.'}
    </EmptyState>
  );
}
