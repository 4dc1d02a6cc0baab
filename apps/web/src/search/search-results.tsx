import { Button, Text } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import { type AnswerOf, type SearchResult, type Subject, subjectName } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages';
import { SelectionBar } from '../bulk/selection-bar';
import { EditButton } from '../bulk-edit/edit-button';
import { countOf, EmptyState, ErrorAlert, Notice, QueryState } from '../ui';
import { useRowKeys } from '../ui/table/row-keys';
import { useSelection } from '../ui/table/use-selection';
import { fieldWords, type SearchFilters } from './filters';
import { PackageHits } from './package-hits';
import classes from './search.module.css';

type Findings = AnswerOf<'GET /search'>;

const subjectOf = ({ revision, target }: SearchResult): Subject => ({
  repository: revision.repository,
  package: revision.package,
  target,
});
const keyOf = (result: SearchResult): string => subjectName(subjectOf(result));

export function SearchResults({ filters }: { filters: SearchFilters & { q: string } }): ReactNode {
  useRowKeys();
  const search = usePages('GET /search', { ...filters, limit: 50 });
  const results = search.data?.pages.flatMap(({ items }) => items) ?? [];
  const selection = useSelection(results, keyOf);
  return (
    <>
      {results.length > 0 && (
        <SelectionBar selection={selection} noun="result" hint="Select results to edit them together" pages={search}>
          <EditButton subjects={selection.chosen.map(subjectOf)} />
        </SelectionBar>
      )}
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
                {results.map((result) => (
                  <PackageHits key={keyOf(result)} selection={selection} result={result} q={filters.q} />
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
    </>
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
