import { Button } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { JobSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { useLackOf } from '../../account/use-session';
import { useFleet, useFleetFilter } from '../use-fleet';

export function NextStep({ job, pathname }: { job: JobSummary; pathname: string }): ReactNode {
  const search = useFleetFilter();
  const sites = useFleet().data?.items ?? [];
  const mayDecide = !useLackOf('approver', 'some repository');
  const mayWrite = !useLackOf('author', 'some repository');
  if (mayDecide && job.action === 'remove' && job.done > 0 && pathname !== '/fleet/removals')
    return <Button renderRoot={(props) => <Link to="/fleet/removals" search={search} {...props} />}>Decide</Button>;
  const [to, words] =
    mayWrite && sites.some(({ conflicts }) => conflicts > 0)
      ? (['/fleet/conflicts', 'Resolve conflicts'] as const)
      : (['/fleet/review', 'Review'] as const);
  if (pathname !== '/fleet' || !sites.some(({ open }) => open)) return null;
  return <Button renderRoot={(props) => <Link to={to} search={search} {...props} />}>{words}</Button>;
}
