import { Button, Text } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { AnswerOf } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages';
import { countOf, EmptyState, ErrorAlert, Notice, QueryState } from '../ui';
import { useRowKeys } from '../ui/table/row-keys';
import { fieldWords, type SearchFilters } from './filters';
import { PackageHits } from './package-hits';
import classes from './search.module.css';

type Findings = AnswerOf<'GET /search'>;

export function SearchResults({ filters }: { filters: SearchFilters & { q: string } }): ReactNode {
  useRowKeys();
  const search = usePages('GET /search', { ...filters, limit: 50 });
  return (
    <QueryState query={search}>
      {({ pages }) => {
        const { total, values, unread } = pages[0] as Findings;
        return (
          <div className={classes.results}>
            <section aria-label="Results">
              {unread.length > 0 && (
                <Notice tone="warn" title="The results may be incomplete.">
                  {unread.join('\n')}
                </Notice>
              )}
              {total === 0 && !search.isPlaceholderData ? (
                <NothingFound filters={filters} />
              ) : (
                <Text c="dimmed" role="status">
                  {search.isPlaceholderData ? 'Searching…' : `Found in ${countOf(total, 'package')}`}
                </Text>
              )}
              {pages
                .flatMap(({ items }) => items)
                .map((result) => (
                  <PackageHits key={result.revision.id} result={result} q={filters.q} />
                ))}
              <ErrorAlert error={search.error} />
              {search.hasNextPage && (
                <Button variant="default" loading={search.isFetchingNextPage} onClick={() => search.fetchNextPage()}>
                  Show more packages
                </Button>
              )}
            </section>
            {values.length > 0 && <CommonValues values={values} filters={filters} />}
          </div>
        );
      }}
    </QueryState>
  );
}

function NothingFound({ filters }: { filters: SearchFilters }): ReactNode {
  const inText = (
    <Button
      variant="default"
      renderRoot={(props) => <Link to="/search" search={{ ...filters, by: 'text', match: undefined }} {...props} />}
    >
      Search every line
    </Button>
  );
  return (
    <EmptyState icon={IconSearchOff} title="Nothing matches" action={filters.by !== 'text' && inText}>
      {filters.match && 'Only whole values count, as you asked. '}
      Drafts, proposals and older revisions are not searched.
    </EmptyState>
  );
}

/** For an image, this says how many packages run each tag. */
function CommonValues({ values, filters }: { values: Findings['values']; filters: SearchFilters }): ReactNode {
  return (
    <nav aria-label="Commonest matches" className={classes.values}>
      <h2>Commonest matches</h2>
      {values.map(({ by, value, packages }) => (
        <Link key={`${by} ${value}`} to="/search" search={{ ...filters, q: value, by, match: 'whole' }}>
          <code>{value}</code>
          <span>
            {fieldWords[by]} in {countOf(packages, 'package')}
          </span>
        </Link>
      ))}
    </nav>
  );
}
