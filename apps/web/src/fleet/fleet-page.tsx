import { Button } from '@mantine/core';
import { IconTopologyStar3 } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { Link, Navigate, Outlet, useLocation } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLackOf } from '../account/use-session';
import { apiQuery } from '../api/queries';
import { JobStrip } from '../bulk/jobs/job-strip';
import { useRepositories } from '../catalog/use-repositories';
import { EmptyState, Loading, QueryState } from '../ui';
import { Page } from '../ui/page';
import { FleetFilters } from './fleet-filters';
import { FleetTabs } from './fleet-tabs';
import { NextStep } from './jobs/next-step';
import { useFleet, useFleetFilter } from './use-fleet';

export function FleetPage(): ReactNode {
  const fleet = useFleet();
  const filter = useFleetFilter();
  const { items = [], labels = [], total } = fleet.data ?? {};
  const removals = useQuery(apiQuery('GET /removals', {})).data?.items ?? [];
  // Removals and their jobs outlast the variants.
  const { pathname } = useLocation();
  const hasPlain = useRepositories()?.some(({ plain }) => plain);
  if (total === 0 && removals.length === 0 && pathname === '/fleet') {
    if (!hasPlain) return <NoFleet />;
    // The cache may be from before the first sites were made.
    return fleet.isFetching ? <Loading /> : <Navigate to="/fleet/targets" replace />;
  }
  return (
    <Page
      title="Fleet"
      beside={pathname !== '/fleet/targets' && <FleetFilters labels={labels} shown={items.length} total={total} />}
      below={<FleetTabs sites={items} />}
    >
      <JobStrip
        search={filter}
        isHidden={pathname === '/fleet/jobs'}
        nextStep={(job) => <NextStep job={job} pathname={pathname} />}
      />
      <QueryState query={fleet}>{() => <Outlet />}</QueryState>
    </Page>
  );
}

function NoFleet(): ReactNode {
  const create = !useLackOf('author', 'some repository') && (
    <Button component={Link} to="/variants">
      Create variants
    </Button>
  );
  return (
    <Page title="Fleet">
      <EmptyState icon={IconTopologyStar3} title="No sites yet" action={create}>
        A variant derives one site's package from a blueprint. Here you upgrade all of them at once, and resolve each
        distinct conflict one time.
      </EmptyState>
    </Page>
  );
}
