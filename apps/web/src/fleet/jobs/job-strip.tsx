import { Button, CloseButton, Group } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { Link, useLocation } from '@tanstack/react-router';
import type { JobSummary } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useLackOf } from '../../account/use-session';
import classes from '../fleet.module.css';
import { useFleet, useFleetFilter } from '../use-fleet';
import { isActive, JobButton, JobMeter, progressOf, standingOf, useJobs } from './job-status';

/** The jobs under way, or else the last one for as long as it is news or needs someone. */
export function JobStrip(): ReactNode {
  const jobs = useJobs().data?.items;
  return jobs && <Strips jobs={jobs} />;
}

function Strips({ jobs }: { jobs: readonly JobSummary[] }): ReactNode {
  const [last] = jobs;
  const [oldNews] = useState(last && !isActive(last) && last.done === last.total && last.id);
  const [dismissed, dismiss] = useLocalStorage({ key: 'veranda.dismissed-job', getInitialValueInEffect: false });
  const search = useFleetFilter();
  const { pathname } = useLocation();
  if (pathname === '/fleet/jobs') return null;
  const shown = jobs.filter((job) => isActive(job) || (job === last && job.id !== oldNews && job.id !== dismissed));
  return shown.map((job) => {
    const { words, tone } = standingOf(job);
    return (
      <section key={job.id} className={classes.strip} data-tone={tone} aria-label={job.title}>
        <Link to="/fleet/jobs" search={{ ...search, job: job.id }} className={classes.jobTitle}>
          {job.title}
        </Link>
        <JobMeter job={job} />
        <span role="status">
          {job.state !== 'finished' && `${words}: `}
          {progressOf(job)}
        </span>
        <Group gap={6}>
          <JobButton job={job} />
          {job.state === 'finished' && <NextStep job={job} pathname={pathname} />}
          {!isActive(job) && <CloseButton size="sm" aria-label="Dismiss" onClick={() => dismiss(job.id)} />}
        </Group>
      </section>
    );
  });
}

function NextStep({ job, pathname }: { job: JobSummary; pathname: string }): ReactNode {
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
