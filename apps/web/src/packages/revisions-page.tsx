import { NativeSelect } from '@mantine/core';
import { getRouteApi } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages';
import { RepositoryNotice } from '../catalog/repository-notice';
import { lifecycles, lifecycleWords } from '../ui/lifecycle';
import { Page } from '../ui/page';
import { PagedTable } from '../ui/table/paged-table';
import { revisionColumns } from './columns';
import { EmptyList } from './empty-list';
import { ListFilters } from './list-filters';

const route = getRouteApi('/revisions');

const lifecycleOptions = [
  { value: '', label: 'Any status' },
  ...lifecycles.map((value) => ({ value, label: lifecycleWords[value] })),
];

export function RevisionsPage(): ReactNode {
  const { q, repository, lifecycle } = route.useSearch();
  const filters = { q, repository, lifecycle };
  const navigate = route.useNavigate();
  const filter = (change: Partial<typeof filters>): unknown =>
    navigate({ search: (old) => ({ ...old, ...change }), replace: true });
  const revisions = usePages('GET /revisions', filters);
  return (
    <Page
      title="Revisions"
      beside={
        <ListFilters noun="revision" filters={filters} total={revisions.data?.pages[0]?.total} onChange={filter}>
          <NativeSelect
            size="xs"
            aria-label="Filter by status"
            data={lifecycleOptions}
            value={lifecycle ?? ''}
            onChange={({ target }) => filter({ lifecycle: lifecycles.find((name) => name === target.value) })}
          />
        </ListFilters>
      }
    >
      <RepositoryNotice name={repository} />
      <PagedTable
        key={JSON.stringify(filters)}
        label="Revisions"
        query={revisions}
        columns={revisionColumns}
        keyOf={(row) => row.id}
        empty={<EmptyList noun="revision" filters={filters} />}
      />
    </Page>
  );
}
