import { SegmentedControl, Text } from '@mantine/core';
import { IconTarget } from '@tabler/icons-react';
import { useNavigate, useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { countOf, EmptyState, Notice, QueryState } from '../ui';
import { Message } from '../ui/message';
import { SearchInput } from '../ui/search-input';
import { TargetComparison } from './target-comparison';
import { TargetGraph } from './target-graph';
import { TargetGrid } from './target-grid';
import classes from './targets.module.css';
import type { TargetsSearch } from './targets-search';
import { useTargets } from './use-targets';
import { Backlogs } from './waiting-changes';

/** The targets of one repository, or of all: as a grid, as a graph, or two of them side by side. */
export function TargetsView({ repository }: { repository?: string }): ReactNode {
  const { q, part, by, application, from, to } = useSearch({ strict: false }) as TargetsSearch;
  const navigate = useNavigate();
  const go = (change: TargetsSearch): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, ...change }) as never, replace: !('part' in change) });
  const query = useTargets(repository, part ? undefined : q);
  const { items = [], pending = 0, unread = [] } = query.data ?? {};
  const parts = [
    { value: 'grid', label: 'Grid' },
    ...(repository ? [{ value: 'graph', label: 'Graph' }] : []),
    { value: 'compare', label: 'Compare' },
  ];
  return (
    <>
      <div className={classes.toolbar}>
        <SegmentedControl
          size="xs"
          aria-label="Show"
          data={parts}
          value={part ?? 'grid'}
          onChange={(next) => go({ part: next === 'grid' ? undefined : (next as typeof part) })}
        />
        {!part && (
          <SearchInput
            label="Find a target, an image or a chart"
            value={q}
            onChange={(q) => go({ q: q || undefined })}
          />
        )}
        <Text c="dimmed" flex={1} miw={80} truncate role="status">
          {query.data && countOf(items.length, 'target')}
          {pending > 0 && `, ${pending.toLocaleString('en')} still building`}
        </Text>
        {!part && items.some(({ cluster }) => cluster !== '') && (
          <SegmentedControl
            size="xs"
            aria-label="Columns"
            data={['Environments', 'Clusters']}
            value={by ? 'Clusters' : 'Environments'}
            onChange={(columns) => go({ by: columns === 'Clusters' ? 'cluster' : undefined })}
          />
        )}
      </div>
      {unread.length > 0 && (
        <Notice banner tone="warn" title="Some targets may be missing.">
          <Message text={unread.slice(0, 3).join(' ')} />
        </Notice>
      )}
      <QueryState query={query}>
        {({ environments, clusters }) => {
          if (items.length === 0) {
            return (
              <EmptyState icon={IconTarget} title={q ? 'No target matches' : 'No targets'}>
                A target is what is deployed by itself: a kustomization, a chart with its values, a folder of manifests,
                a kpt package, or what a Flux or Argo CD object points at.
              </EmptyState>
            );
          }
          if (part === 'compare') return <TargetComparison targets={items} from={from} to={to} onChange={go} />;
          if (part === 'graph' && repository) {
            return <TargetGraph repository={repository} targets={items} application={application} onChange={go} />;
          }
          return (
            <Backlogs repository={repository}>
              <TargetGrid
                targets={items}
                by={by ?? 'environment'}
                order={by ? clusters : environments}
                withRepository={!repository}
              />
            </Backlogs>
          );
        }}
      </QueryState>
    </>
  );
}
