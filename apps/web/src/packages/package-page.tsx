import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { usePages } from '../api/use-pages';
import { BranchNotice } from '../catalog/branch-marks';
import { RefreshButton } from '../catalog/refresh-button';
import { RepositoryNotice } from '../catalog/repository-notice';
import { useRefusals } from '../catalog/use-refusals';
import { ActionButton, packageLabel } from '../ui';
import { Facts, MissingPage, Page } from '../ui/page';
import { PagedTable } from '../ui/table/paged-table';
import { columnsWithinPackage } from './columns';
import { CloneDialog } from './create/clone-dialog';
import { CopyDialog } from './create/copy-dialog';

const route = getRouteApi('/repositories/$repository/package');

/** The tabs of a revision that are about its whole package. */
const viewsOfPackage = { History: '/revisions/$id/history', Lineage: '/revisions/$id/lineage' } as const;

export function PackagePage(): ReactNode {
  const { repository } = route.useParams();
  const key = { repository, package: route.useSearch().name };
  const revisions = usePages('GET /revisions', key);
  const loaded = revisions.data?.pages.flatMap((page) => page.items);
  const release = loaded?.find(({ latestRelease }) => latestRelease);
  // The branch is listed last, which may be pages away.
  const params = { id: release?.untagged?.branch.id ?? '' };
  const branch = useQuery({ ...apiQuery('GET /revisions/:id', { params }), enabled: params.id !== '' });
  if (loaded?.length === 0) {
    return (
      <MissingPage title="Package not found">
        {repository} has no package named {key.package}. It may have been deleted, or its repository unregistered.
      </MissingPage>
    );
  }
  const latest = release?.untagged ? branch.data : release;
  return (
    <Page
      title={packageLabel(key)}
      trail={
        <Link to="/packages" search={{ repository }}>
          {repository}
        </Link>
      }
      below={<Facts>{(latest ?? loaded?.[0])?.description}</Facts>}
      actions={
        <>
          <RefreshButton name={repository} />
          {latest && <LatestActions latest={latest} />}
        </>
      }
    >
      <RepositoryNotice name={repository} />
      {release && <BranchNotice revision={release} />}
      <PagedTable
        label="Revisions"
        query={revisions}
        columns={columnsWithinPackage}
        keyOf={(row) => row.id}
        empty={null}
      />
    </Page>
  );
}

function LatestActions({ latest }: { latest: Revision }): ReactNode {
  const [dialog, setDialog] = useState<'copy' | 'clone'>();
  const close = (): void => setDialog(undefined);
  const navigate = route.useNavigate();
  const upgrade = (): unknown =>
    navigate({ to: '/revisions/$id/files', params: { id: latest.id }, search: { action: 'upgrade' } });
  const refusals = useRefusals(latest.id);
  const canUpgrade = latest.availableUpgrade !== null;
  return (
    <>
      {latest.plain && (
        <Button
          variant="default"
          renderRoot={(props) => <Link to="/repositories/$repository/targets" params={latest} {...props} />}
        >
          Targets
        </Button>
      )}
      {Object.entries(latest.plain ? { History: viewsOfPackage.History } : viewsOfPackage).map(([label, to]) => (
        <Button key={to} variant="default" renderRoot={(props) => <Link to={to} params={latest} {...props} />}>
          {label}
        </Button>
      ))}
      {!latest.plain && (
        <ActionButton variant="default" disabledReason={refusals?.clone} onClick={() => setDialog('clone')}>
          Clone
        </ActionButton>
      )}
      <ActionButton
        variant={canUpgrade ? 'default' : 'filled'}
        disabledReason={refusals?.copy}
        onClick={() => setDialog('copy')}
      >
        New revision
      </ActionButton>
      {canUpgrade && (
        <ActionButton disabledReason={refusals?.upgrade} onClick={upgrade}>
          Upgrade
        </ActionButton>
      )}
      {dialog === 'copy' && <CopyDialog revision={latest} onClose={close} />}
      {dialog === 'clone' && <CloneDialog revision={latest} onClose={close} />}
    </>
  );
}
