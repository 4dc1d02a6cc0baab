import { NativeSelect, Select } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import type { DraftFilter } from '@veranda/api';
import type { ReactNode } from 'react';
import { ListFilters } from '../packages/list-filters';
import { oneOf } from '../ui/search-params';
import { useDraftFilter } from './use-drafts';

const statuses = [{ value: '', label: 'Any status' }, 'Draft', 'Proposed'];

interface Props {
  readonly workspaces: readonly string[];
  readonly total: number | undefined;
}

export function DraftFilters({ workspaces, total }: Props): ReactNode {
  const filter = useDraftFilter();
  const navigate = useNavigate();
  const change = (next: DraftFilter): unknown =>
    navigate({ to: '.', search: (old) => ({ ...old, ...next }), replace: true });
  return (
    <ListFilters noun="revision" filters={filter} total={total} onChange={change}>
      <Select
        size="xs"
        aria-label="Filter by workspace"
        placeholder="All workspaces"
        searchable
        clearable
        clearButtonProps={{ 'aria-label': 'Show all workspaces', 'aria-hidden': false, tabIndex: 0 }}
        limit={100}
        nothingFoundMessage="No workspace matches"
        data={[...new Set(workspaces.concat(filter.workspace ?? []))]}
        value={filter.workspace ?? null}
        onChange={(workspace) => change({ workspace: workspace ?? undefined })}
      />
      <NativeSelect
        size="xs"
        aria-label="Filter by status"
        data={statuses}
        value={filter.lifecycle ?? ''}
        onChange={({ target }) => change({ lifecycle: oneOf(['Draft', 'Proposed'], target.value) })}
      />
    </ListFilters>
  );
}
