import { Box, Button, Loader } from '@mantine/core';
import type { ReactNode } from 'react';
import { ErrorAlert } from './error-alert';
import classes from './ui.module.css';

export function Loading(): ReactNode {
  return (
    <div className={classes.loading} role="status" aria-label="Loading">
      <Loader size="sm" color="gray" />
    </div>
  );
}

interface QueryStateProps<Data> {
  readonly query: {
    readonly data: Data | undefined;
    readonly error: Error | null;
    readonly isFetching: boolean;
    readonly refetch: () => unknown;
  };
  readonly children: (data: Data) => ReactNode;
}

/** Shows a query's answer, and keeps showing it when reading it again fails, so that no work on screen is lost. */
export function QueryState<Data>({ query, children }: QueryStateProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  const retry = (
    <Button variant="default" loading={query.isFetching} onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return (
    <Box p="md">
      <ErrorAlert error={query.error} action={retry} />
    </Box>
  );
}
