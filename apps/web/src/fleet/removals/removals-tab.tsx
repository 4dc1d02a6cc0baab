import { Checkbox } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { Removal } from '@veranda/api';
import type { ReactNode } from 'react';
import classes from '../../bulk/bulk.module.css';
import own from '../../removals/removals.module.css';
import { nameOf } from '../../removals/use-removals';
import { countOf, EmptyState, QueryState, Tag, TimeAgo } from '../../ui';
import { type Column, DataTable } from '../../ui/table/data-table';
import { type Selection, useSelection } from '../../ui/table/use-selection';
import { RemovalButton } from './removal-button';
import { useShownRemovals } from './use-shown-removals';

export function RemovalsTab(): ReactNode {
  return (
    <QueryState query={useShownRemovals()}>
      {(removals) =>
        removals.length > 0 ? (
          <Removals removals={removals} />
        ) : (
          <EmptyState icon={IconChecks} title="No removal to decide">
            Packages that someone proposes to take off their branch wait here for approval.
          </EmptyState>
        )
      }
    </QueryState>
  );
}

function Removals({ removals }: { removals: readonly Removal[] }): ReactNode {
  const selection = useSelection(removals, nameOf);
  const { chosen } = selection;
  const subjects = (chosen.length > 0 ? chosen : removals).map((it) => ({ ...it, version: it.branch?.version }));
  return (
    <>
      <div className={classes.bar} role="toolbar" aria-label="Bulk actions">
        <Checkbox
          size="xs"
          aria-label="Select all removals"
          checked={chosen.length === removals.length}
          indeterminate={chosen.length > 0 && chosen.length < removals.length}
          onChange={selection.toggleAll}
        />
        <span className={classes.grow} role="status">
          {chosen.length > 0
            ? `${countOf(chosen.length, 'removal')} selected`
            : `Select removals, or decide all ${removals.length.toLocaleString('en')}`}
        </span>
        <RemovalButton step="reject-removal" subjects={subjects} disabledReason={false} />
        <RemovalButton step="approve-removal" subjects={subjects} disabledReason={false} />
      </div>
      <DataTable label="Removals" rows={removals} columns={columnsFor(selection)} keyOf={nameOf} />
    </>
  );
}

function columnsFor(selection: Selection<Removal>): Column<Removal>[] {
  return [
    {
      title: 'Package',
      width: '26%',
      cell: (removal) => (
        <div className={own.package}>
          <Checkbox
            size="xs"
            aria-label={`Select ${nameOf(removal)}`}
            wrapperProps={{ onClick: (event) => event.stopPropagation() }}
            checked={selection.has(removal)}
            onChange={({ nativeEvent }) => selection.toggle(removal, (nativeEvent as MouseEvent).shiftKey)}
          />
          <Link to="/revisions/$id" params={{ id: removal.branch?.id ?? '' }} data-row-link>
            {nameOf(removal)}
          </Link>
        </div>
      ),
    },
    {
      title: 'Proposed by',
      width: 220,
      cell: ({ request }) =>
        request ? (
          <span title={request.actor.email}>
            {request.actor.name}, <TimeAgo at={request.at} />
          </span>
        ) : (
          'Another tool'
        ),
    },
    { title: 'Reason', cell: ({ request }) => <span title={request?.message}>{request?.message}</span> },
    {
      title: 'Derived from it',
      width: 130,
      cell: ({ derived, derivedElsewhere }) =>
        derived.length + derivedElsewhere > 0 && (
          <span title={derived.map(nameOf).join('\n')}>
            <Tag tone="warn">{countOf(derived.length + derivedElsewhere, 'package')}</Tag>
          </span>
        ),
    },
    {
      title: 'Drafts',
      width: 170,
      cell: ({ drafts }) => {
        const discarded = drafts.filter((draft) => draft.discarded).length;
        const staying = drafts.length - discarded;
        return [discarded > 0 && `${discarded} to discard`, staying > 0 && `${staying} to stay`]
          .filter(Boolean)
          .join(', ');
      },
    },
  ];
}
