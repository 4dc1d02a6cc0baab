import { Button, MultiSelect, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { FleetFilter } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf } from '../ui';
import { SearchInput } from '../ui/search-input';
import { useFleetFilter } from './use-fleet';

interface Props {
  readonly labels: readonly string[];
  readonly shown: number;
  readonly total: number | undefined;
}

export function FleetFilters({ labels, shown, total }: Props): ReactNode {
  const filter = useFleetFilter();
  const navigate = useNavigate();
  const change = (next: FleetFilter): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, ...next }), replace: true });
  const chosen = filter.labels?.split(',') ?? [];
  return (
    <>
      <SearchInput label="Search sites" value={filter.q} onChange={(q) => change({ q })} />
      <MultiSelect
        size="xs"
        miw={200}
        aria-label="Filter by label"
        placeholder={chosen.length === 0 ? 'Filter by label' : undefined}
        searchable
        limit={200}
        nothingFoundMessage="No such label"
        data={[...new Set([...labels, ...chosen])]}
        value={chosen}
        onChange={(values) => change({ labels: values.join(',') })}
      />
      {total !== undefined && (
        <Text c="dimmed" role="status">
          {shown < total && `${shown.toLocaleString('en')} of `}
          {countOf(total, 'site')}
        </Text>
      )}
      {Object.values(filter).some(Boolean) && (
        <Button variant="subtle" onClick={() => change({ q: undefined, labels: undefined, at: undefined })}>
          Clear filters
        </Button>
      )}
    </>
  );
}
