import { Anchor, Pill } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Activity } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages';
import { EmptyState, Tag, TimeAgo } from '../ui';
import { Page } from '../ui/page';
import { PathTail } from '../ui/path-tail';
import { SearchInput } from '../ui/search-input';
import type { Column } from '../ui/table/data-table';
import { PagedTable } from '../ui/table/paged-table';

const route = getRouteApi('/activity');

const columns: readonly Column<Activity>[] = [
  { title: 'When', width: 130, cell: ({ at }) => <TimeAgo at={at} /> },
  { title: 'Who', width: '15%', cell: ({ by }) => <span title={by.email}>{by.name}</span> },
  {
    title: 'Action',
    width: '14%',
    cell: ({ action, job }) => (
      <span title={job?.title}>
        {action} {job && <Tag>Bulk</Tag>}
      </span>
    ),
  },
  {
    title: 'Subject',
    cell: ({ subject, revision }) =>
      revision === null ? (
        subject
      ) : (
        <Link to="/revisions/$id" params={{ id: revision }} data-row-link>
          {subject}
        </Link>
      ),
  },
  {
    title: 'Site',
    width: '19%',
    cell: ({ site, revision }) =>
      site &&
      site !== revision && (
        <Anchor inherit renderRoot={(props) => <Link to="/activity" search={{ site }} {...props} />}>
          <PathTail path={site} />
        </Anchor>
      ),
  },
  { title: 'Outcome', width: '18%', cell: ({ outcome }) => outcome && <Outcome outcome={outcome} /> },
];

const UNDONE = {
  waiting: { words: 'Not finished', tone: 'warn' },
  failed: { words: 'Failed', tone: 'bad' },
  cancelled: { words: 'Cancelled', tone: 'neutral' },
} as const;

function Outcome({ outcome: { state, message } }: { outcome: NonNullable<Activity['outcome']> }): ReactNode {
  return (
    <span title={message}>
      {state !== 'done' && <Tag tone={UNDONE[state].tone}>{UNDONE[state].words}</Tag>} {message}
    </span>
  );
}

export function ActivityPage(): ReactNode {
  const { q, site } = route.useSearch();
  const navigate = route.useNavigate();
  const search = (text: string | undefined): unknown => navigate({ search: { q: text, site }, replace: true });
  const filters = (
    <>
      <SearchInput label="Search by person, action or site" value={q} onChange={search} />
      {site && (
        <Pill
          withRemoveButton
          removeButtonProps={{ 'aria-label': 'Show all sites', 'aria-hidden': false, tabIndex: 0 }}
          onRemove={() => navigate({ search: { q } })}
        >
          Site: {site}
        </Pill>
      )}
    </>
  );
  return (
    <Page title="Activity" beside={filters}>
      <PagedTable
        key={`${q} ${site}`}
        label="Activity"
        query={usePages('GET /activity', { q, site })}
        columns={columns}
        keyOf={({ id }) => id}
        empty={
          <EmptyState icon={IconHistory} title={q || site ? 'No activity matches' : 'Nothing has been done yet'}>
            Each change that someone makes through Veranda is listed here.
          </EmptyState>
        }
      />
    </Page>
  );
}
