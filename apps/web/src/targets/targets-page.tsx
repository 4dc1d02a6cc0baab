import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { isUnpublished } from '../catalog/actions';
import { LinkToPackage } from '../catalog/links';
import { RefreshButton } from '../catalog/refresh-button';
import { RepositoryNotice } from '../catalog/repository-notice';
import { useRefusals } from '../catalog/use-refusals';
import { CopyDialog } from '../packages/create/copy-dialog';
import { ActionButton } from '../ui';
import { Page } from '../ui/page';
import { TargetsView } from './targets-view';

const route = getRouteApi('/repositories/$repository/targets');

export function TargetsPage(): ReactNode {
  const { repository } = route.useParams();
  const revisions = useQuery(apiQuery('GET /revisions', { query: { repository, package: '.', limit: 1000 } })).data
    ?.items;
  const branch = revisions?.find(({ plain, onBranch }) => plain && onBranch);
  const open = revisions?.filter(isUnpublished).length ?? 0;
  return (
    <Page
      title={repository}
      trail={
        <Link to="/packages" search={{ repository }}>
          Packages
        </Link>
      }
      actions={
        <>
          <RefreshButton name={repository} />
          {branch && <BranchActions branch={branch} open={open} />}
        </>
      }
    >
      <RepositoryNotice name={repository} />
      <TargetsView repository={repository} />
    </Page>
  );
}

function BranchActions({ branch, open }: { branch: Revision; open: number }): ReactNode {
  const [isDrafting, setDrafting] = useState(false);
  return (
    <>
      {open > 0 && (
        <Button variant="default" renderRoot={(props) => <LinkToPackage {...props} of={branch} />}>
          {open} in progress
        </Button>
      )}
      <Button variant="default" renderRoot={(props) => <Link {...props} to="/revisions/$id/history" params={branch} />}>
        History
      </Button>
      <Button variant="default" renderRoot={(props) => <Link {...props} to="/revisions/$id/files" params={branch} />}>
        Files
      </Button>
      <ActionButton disabledReason={useRefusals(branch.id)?.copy} onClick={() => setDrafting(true)}>
        New draft
      </ActionButton>
      {isDrafting && <CopyDialog revision={branch} onClose={() => setDrafting(false)} />}
    </>
  );
}
