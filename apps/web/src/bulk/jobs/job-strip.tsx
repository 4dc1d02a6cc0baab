import { CloseButton, Group } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import type { FleetFilter, JobSummary } from '@veranda/api';
import { Fragment, type ReactNode, useState } from 'react';
import classes from '../bulk.module.css';
import { isActive, JobButton, JobMeter, progressOf, standingOf, useJobs } from './job-status';

interface Props {
  /** What the link to a job keeps. */
  readonly search?: FleetFilter;
  /** A button for what follows a finished job. */
  readonly nextStep: (job: JobSummary) => ReactNode;
  readonly below?: (job: JobSummary) => ReactNode;
  readonly isHidden?: boolean;
}

/** The jobs under way, or else the last one for as long as it is news or needs someone. */
export function JobStrip(props: Props): ReactNode {
  const jobs = useJobs().data?.items;
  return jobs && <Strips jobs={jobs} {...props} />;
}

function Strips({ jobs, search, nextStep, below, isHidden }: Props & { jobs: readonly JobSummary[] }): ReactNode {
  const [last] = jobs;
  const [oldNews] = useState(last && !isActive(last) && last.done === last.total && last.id);
  const [dismissed, dismiss] = useLocalStorage({ key: 'veranda.dismissed-job', getInitialValueInEffect: false });
  if (isHidden) return null;
  const shown = jobs.filter((job) => isActive(job) || (job === last && job.id !== oldNews && job.id !== dismissed));
  return shown.map((job) => {
    const { words, tone } = standingOf(job);
    return (
      <Fragment key={job.id}>
        <section className={classes.strip} data-tone={tone} aria-label={job.title}>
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
            {job.state === 'finished' && nextStep(job)}
            {!isActive(job) && <CloseButton size="sm" aria-label="Dismiss" onClick={() => dismiss(job.id)} />}
          </Group>
        </section>
        {below?.(job)}
      </Fragment>
    );
  });
}
