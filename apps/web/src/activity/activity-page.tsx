import { IconHistory } from '@tabler/icons-react';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Activity } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages';
import { EmptyState, TimeAgo } from '../ui';
import { Page } from '../ui/page';
import { SearchInput } from '../ui/search-input';
import type { Column } from '../ui/table/data-table';
import { PagedTable } from '../ui/table/paged-table';

const route = getRouteApi('/activity');

const columns: readonly Column<Activity>[] = [
  { title: 'When', width: 150, cell: ({ at }) => <TimeAgo at={at} /> },
  { title: 'Who', width: '22%', cell: ({ by }) => <span title={by.email}>{by.name}</span> },
  { title: 'Action', width: '22%', cell: ({ action }) => action },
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
];

export function ActivityPage(): ReactNode {
  const { q } = route.useSearch();
  const navigate = route.useNavigate();
  const search = (text: string | undefined): unknown => navigate({ search: { q: text }, replace: true });
  return (
    <Page title="Activity" beside={<SearchInput label="Search activity" value={q} onChange={search} />}>
      <PagedTable
        key={q}
        label="Activity"
        query={usePages('GET /activity', { q })}
        columns={columns}
        keyOf={({ id }) => id}
        empty={
          <EmptyState icon={IconHistory} title={q ? 'No activity matches' : 'Nothing has been done yet'}>
            Each change that someone makes through Veranda is listed here.
          </EmptyState>
        }
      />
    </Page>
  );
}
