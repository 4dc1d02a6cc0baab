import { Link } from '@tanstack/react-router';
import type { Variant } from '@veranda/api';
import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages';
import { Message } from '../../ui/message';
import type { Column } from '../../ui/table/data-table';
import { PagedTable } from '../../ui/table/paged-table';
import classes from '../../ui/ui.module.css';
import { addressOf, SetLink, TargetLink, UpstreamLink } from '../links';
import { ReadinessTag } from '../readiness';

export function VariantTable({ empty, ...filter }: { q?: string; ready?: 'false'; empty: ReactNode }): ReactNode {
  const query = usePages('GET /variants', filter);
  return <PagedTable label="Variants" query={query} columns={columns} keyOf={({ name }) => name} empty={empty} />;
}

const columns: Column<Variant>[] = [
  {
    title: 'Variant',
    width: '22%',
    cell: ({ name }) => (
      <Link to="/variants/$name" params={{ name }} data-row-link>
        {name}
      </Link>
    ),
  },
  { title: 'Set', width: '9%', cell: ({ set }) => set && <SetLink name={set} /> },
  {
    title: 'Upstream',
    width: '18%',
    cell: (variant) => (
      <div className={classes.wrapped}>
        <UpstreamLink variant={variant} />
      </div>
    ),
  },
  {
    title: 'Package',
    width: '18%',
    cell: ({ downstream }) => <div className={classes.wrapped}>{addressOf(downstream)}</div>,
  },
  { title: 'Revision', width: 116, cell: (variant) => <TargetLink variant={variant} /> },
  {
    title: 'Status',
    cell: (variant) => (
      <span className={classes.wrapped}>
        <ReadinessTag variant={variant} />{' '}
        {variant.ready.status === 'False' && <Message text={variant.ready.message} />}
      </span>
    ),
  },
];
