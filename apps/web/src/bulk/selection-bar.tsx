import { Anchor, Checkbox } from '@mantine/core';
import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { countOf } from '../ui';
import type { Selection } from '../ui/table/use-selection';
import classes from './bulk.module.css';

type Pages<Row> = UseInfiniteQueryResult<InfiniteData<{ items: Row[]; total: number }>>;

interface Props<Row> {
  readonly selection: Selection<Row>;
  readonly noun: string;
  /** Shown while nothing is selected. */
  readonly hint: string | false;
  /** For a list that is read page by page. */
  readonly pages?: Pages<Row>;
  readonly children?: ReactNode;
}

/** What is selected in a list, and the buttons that act on it. */
export function SelectionBar<Row>({ selection, noun, hint, pages, children }: Props<Row>): ReactNode {
  const { rows, chosen } = selection;
  const isAll = chosen.length > 0 && chosen.length === rows.length;
  const selectEvery = async (first: Pages<Row>): Promise<void> => {
    let read = first;
    while (read.hasNextPage && !read.isFetchNextPageError) read = await first.fetchNextPage({ cancelRefetch: false });
    selection.select(read.data?.pages.flatMap(({ items }) => items) ?? []);
  };
  return (
    <div className={classes.bar} role="toolbar" aria-label="Bulk actions">
      <Checkbox
        size="xs"
        aria-label={`Select all ${noun}s`}
        checked={isAll}
        indeterminate={chosen.length > 0 && !isAll}
        onChange={selection.toggleAll}
      />
      <span className={classes.grow} aria-live="polite">
        {chosen.length > 0 ? `${countOf(chosen.length, noun)} selected` : hint}
        {chosen.length > 0 && pages?.hasNextPage && (
          <Anchor component="button" inherit underline="always" ml="sm" onClick={() => selectEvery(pages)}>
            Select all {pages.data?.pages[0]?.total.toLocaleString('en')}
          </Anchor>
        )}
      </span>
      {children}
    </div>
  );
}

export function SelectBox<Row>({
  selection,
  row,
  name,
}: {
  selection: Selection<Row>;
  row: Row;
  name: string;
}): ReactNode {
  return (
    <Checkbox
      size="xs"
      aria-label={`Select ${name}`}
      // A click on a row opens it.
      wrapperProps={{ onClick: (event) => event.stopPropagation() }}
      checked={selection.has(row)}
      onChange={({ nativeEvent }) => selection.toggle(row, (nativeEvent as MouseEvent).shiftKey)}
    />
  );
}
