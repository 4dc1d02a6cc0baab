import { Link } from '@tanstack/react-router';
import type { ObjectSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages';
import { countOf, Tag } from '../../ui';
import { Message } from '../../ui/message';
import type { Column } from '../../ui/table/data-table';
import { PagedTable } from '../../ui/table/paged-table';
import classes from '../../ui/ui.module.css';
import { lists, splitKey } from '../kinds';
import { Labels } from '../labels';
import { upstreamLabel } from '../links';

export function ObjectTable({ of, q, empty }: { of: 'set' | 'source'; q?: string; empty: ReactNode }): ReactNode {
  const query = usePages('GET /objects', { role: of, q });
  return (
    <PagedTable label={lists[of].title} query={query} columns={columns[of]} keyOf={({ key }) => key} empty={empty} />
  );
}

const name: Column<ObjectSummary> = {
  title: 'Name',
  width: '24%',
  cell: (object) => (
    <Link to="/objects/$kind/$name" params={splitKey(object.key)} data-row-link>
      {object.name}
    </Link>
  ),
};

const columns: Record<'set' | 'source', Column<ObjectSummary>[]> = {
  set: [
    name,
    { title: 'Upstream', width: '28%', cell: ({ upstream }) => upstream && upstreamLabel(upstream) },
    { title: 'Variants', width: 90, cell: ({ variants }) => variants.toLocaleString('en') },
    { title: 'Status', cell: (set) => problemOf(set) ?? readinessOfSet(set) },
  ],
  source: [
    name,
    { title: 'Kind', width: '20%', cell: ({ key }) => splitKey(key).kind },
    { title: 'Labels', cell: ({ labels }) => <Labels labels={labels} /> },
    {
      title: 'Injected by',
      width: '24%',
      cell: (source) => problemOf(source) ?? (source.variants > 0 ? countOf(source.variants, 'variant') : 'No variant'),
    },
  ],
};

function problemOf({ problems: [first] }: ObjectSummary): ReactNode {
  return (
    first && (
      <span className={classes.wrapped}>
        <Tag tone="bad">Invalid</Tag> <Message text={first.message} />
      </span>
    )
  );
}

function readinessOfSet({ variants, ready }: ObjectSummary): ReactNode {
  if (variants === 0) return <Tag>No targets</Tag>;
  if (ready === variants) return <Tag tone="good">Ready</Tag>;
  return <Tag tone="warn">{(variants - ready).toLocaleString('en')} not ready</Tag>;
}
