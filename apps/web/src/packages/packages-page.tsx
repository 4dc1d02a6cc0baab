import { Button } from '@mantine/core';
import { IconDownload, IconPlus, IconUpload } from '@tabler/icons-react';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { PackageSummary } from '@veranda/api';
import { type ReactNode, useMemo, useState } from 'react';
import { useLackOf } from '../account/use-session';
import { usePages } from '../api/use-pages';
import { SelectionBar } from '../bulk/selection-bar';
import { EditButton } from '../bulk-edit/edit-button';
import { RepositoryNotice } from '../catalog/repository-notice';
import { useRepositories } from '../catalog/use-repositories';
import { ActionButton, useShortcuts } from '../ui';
import { Page } from '../ui/page';
import { PagedTable } from '../ui/table/paged-table';
import { useSelection } from '../ui/table/use-selection';
import { packageColumns } from './columns';
import { ArchivePackageDialog } from './create/archive-package-dialog';
import { ImportDialog } from './create/import-dialog';
import { NewPackageDialog } from './create/new-package-dialog';
import { EmptyList } from './empty-list';
import { type Filters, ListFilters } from './list-filters';

const route = getRouteApi('/packages');

const keyOf = (row: PackageSummary): string => `${row.repository}/${row.package}`;

export function PackagesPage(): ReactNode {
  const { q, repository } = route.useSearch();
  const navigate = route.useNavigate();
  const filter = (change: Filters): unknown => navigate({ search: (old) => ({ ...old, ...change }), replace: true });
  const packages = usePages('GET /packages', { q, repository });
  const total = packages.data?.pages[0]?.total;
  const rows = useMemo(() => packages.data?.pages.flatMap((page) => page.items) ?? [], [packages.data]);
  const selection = useSelection(rows, keyOf);
  const [dialog, setDialog] = useState<'new' | 'import' | 'upload'>();
  const close = (): void => setDialog(undefined);
  const denied = useLackOf('author', 'some repository');
  const blocker = useRepositories()?.length === 0 ? 'Register a repository first.' : denied;
  useShortcuts('Packages', [
    { keys: 'n', label: 'New package', run: () => setDialog('new'), enabled: !blocker },
    { keys: 'i', label: 'Import a package', run: () => setDialog('import'), enabled: !blocker },
    { keys: 'u', label: 'Upload a package', run: () => setDialog('upload'), enabled: !blocker },
  ]);
  const actions = (
    <>
      {repository && (
        <Button
          variant="default"
          renderRoot={(props) => <Link {...props} to="/repositories/$repository/targets" params={{ repository }} />}
        >
          Targets
        </Button>
      )}
      <ActionButton
        variant="default"
        leftSection={<IconUpload size={14} />}
        disabledReason={blocker}
        onClick={() => setDialog('upload')}
      >
        Upload
      </ActionButton>
      <ActionButton
        variant="default"
        leftSection={<IconDownload size={14} />}
        disabledReason={blocker}
        onClick={() => setDialog('import')}
      >
        Import
      </ActionButton>
      <ActionButton leftSection={<IconPlus size={14} />} disabledReason={blocker} onClick={() => setDialog('new')}>
        New package
      </ActionButton>
    </>
  );
  return (
    <Page
      title="Packages"
      beside={<ListFilters noun="package" filters={{ q, repository }} total={total} onChange={filter} />}
      actions={actions}
    >
      <RepositoryNotice name={repository} />
      {rows.length > 0 && (
        <SelectionBar
          selection={selection}
          noun="package"
          hint="Select packages to edit them together"
          pages={packages}
        >
          <EditButton subjects={selection.chosen} />
          <EditButton subjects={selection.chosen} kind="promote" />
        </SelectionBar>
      )}
      <PagedTable
        key={`${repository} ${q}`}
        label="Packages"
        query={packages}
        columns={packageColumns(selection)}
        keyOf={keyOf}
        empty={<EmptyList noun="package" filters={{ q, repository }} />}
      />
      {dialog === 'new' && <NewPackageDialog repository={repository} onClose={close} />}
      {dialog === 'import' && <ImportDialog repository={repository} onClose={close} />}
      {dialog === 'upload' && <ArchivePackageDialog repository={repository} onClose={close} />}
    </Page>
  );
}
