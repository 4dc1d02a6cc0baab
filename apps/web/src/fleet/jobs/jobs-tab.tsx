import { IconListCheck } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { JobItem, JobSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import classes from '../../bulk/bulk.module.css';
import { isActive, JobButton, JobMeter, progressOf, standingOf, useJobs } from '../../bulk/jobs/job-status';
import { SideList } from '../../bulk/side-list';
import { EmptyState, Notice, QueryState, Tag, TimeAgo } from '../../ui';
import { Message } from '../../ui/message';
import { type Column, DataTable } from '../../ui/table/data-table';

const route = getRouteApi('/fleet/jobs');

const outcomes = {
  failed: { rank: 0, words: 'Failed', tone: 'bad' },
  waiting: { rank: 1, words: 'Waiting', tone: 'neutral' },
  done: { rank: 2, words: 'Done', tone: 'good' },
} as const;

const columns: Column<JobItem>[] = [
  {
    title: 'Item',
    width: '36%',
    cell: ({ variant, revision }) =>
      revision ? (
        <Link to="/revisions/$id" params={{ id: revision }} data-row-link>
          {variant}
        </Link>
      ) : (
        <Link to="/fleet" search={{ q: variant }} data-row-link>
          {variant}
        </Link>
      ),
  },
  { title: 'State', width: 90, cell: ({ state }) => <Tag tone={outcomes[state].tone}>{outcomes[state].words}</Tag> },
  {
    title: 'Outcome',
    cell: ({ message }) => <div className={classes.outcome}>{message && <Message text={message} />}</div>,
  },
];

export function JobsTab(): ReactNode {
  const { job: named } = route.useSearch();
  const navigate = route.useNavigate();
  return (
    <QueryState query={useJobs()}>
      {({ items }) => {
        const selected = items.find(({ id }) => id === named) ?? items[0];
        if (!selected) {
          return (
            <EmptyState icon={IconListCheck} title="No jobs yet">
              Rollouts and other bulk actions are listed here, with an outcome for each site.
            </EmptyState>
          );
        }
        return (
          <div className={classes.split}>
            <SideList
              label="Jobs"
              noun="job"
              keys={['[', ']']}
              items={items}
              selected={selected}
              keyOf={({ id }) => id}
              onSelect={({ id }) => navigate({ search: (old) => ({ ...old, job: id }), replace: true })}
            >
              {(job) => <JobRow job={job} />}
            </SideList>
            <JobDetail key={selected.id} job={selected} />
          </div>
        );
      }}
    </QueryState>
  );
}

function JobRow({ job }: { job: JobSummary }): ReactNode {
  const { words, tone } = standingOf(job);
  return (
    <>
      <span className={classes.line}>
        <strong>{job.title}</strong>
        <Tag tone={tone}>{words}</Tag>
      </span>
      <small>
        {job.by.name}, <TimeAgo at={job.startedAt} />
      </small>
      {isActive(job) && <JobMeter job={job} />}
    </>
  );
}

function JobDetail({ job }: { job: JobSummary }): ReactNode {
  const detail = useQuery(apiQuery('GET /jobs/:id', { params: { id: job.id } }));
  return (
    <div className={`${classes.detail} ${classes.outcomes}`}>
      <div className={classes.bar}>
        <h2>{job.title}</h2>
        <span className={classes.grow} role="status">
          {progressOf(job)}
        </span>
        <JobButton job={job} />
      </div>
      {job.state === 'interrupted' && (
        <Notice banner tone="warn" title="The server stopped during this job.">
          If it does not resume by itself in a moment, run it again. That finishes the rest, and repeats nothing.
        </Notice>
      )}
      <QueryState query={detail}>
        {({ items }) => (
          <DataTable
            label="Outcomes"
            columns={columns}
            rows={items.toSorted((a, b) => outcomes[a.state].rank - outcomes[b.state].rank)}
            keyOf={({ variant }) => variant}
          />
        )}
      </QueryState>
    </div>
  );
}
