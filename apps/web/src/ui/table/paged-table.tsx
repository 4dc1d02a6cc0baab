import { Button } from '@mantine/core';
import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import { type ReactNode, useMemo } from 'react';
import { ErrorAlert } from '../error-alert';
import { QueryState } from '../query-state';
import { DataTable, type DataTableProps } from './data-table';

interface PagedTableProps<Row> extends Pick<DataTableProps<Row>, 'label' | 'columns' | 'keyOf'> {
  readonly query: UseInfiniteQueryResult<InfiniteData<{ items: Row[]; total: number }>>;
  readonly empty: ReactNode;
}

/** A table that asks the server for its next page as one scrolls. */
export function PagedTable<Row>({ query, empty, ...table }: PagedTableProps<Row>): ReactNode {
  const rows = useMemo(() => query.data?.pages.flatMap((page) => page.items) ?? [], [query.data]);
  const mayLoadMore = query.hasNextPage && !query.isFetching && !query.isFetchNextPageError;
  const loadMore = (): unknown => query.fetchNextPage({ cancelRefetch: false });
  const retry = (
    <Button variant="default" onClick={loadMore}>
      Try again
    </Button>
  );
  return (
    <QueryState query={query}>
      {({ pages }) => {
        if (rows.length === 0) return empty;
        return (
          <>
            <DataTable
              {...table}
              rows={rows}
              total={pages[0]?.total}
              onEndReached={mayLoadMore ? loadMore : undefined}
            />
            {query.isFetchNextPageError && <ErrorAlert error={query.error} action={retry} />}
          </>
        );
      }}
    </QueryState>
  );
}
