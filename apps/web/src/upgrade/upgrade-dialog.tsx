import { Modal } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { EmptyState, QueryState, revisionTitle } from '../ui';
import { useReturnFocus } from '../ui/use-return-focus';
import { UpgradeForm } from './upgrade-form';

export function UpgradeDialog({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  const versions = useQuery(apiQuery('GET /revisions/:id/upstream-versions', { params: { id: revision.id } }));
  useReturnFocus();
  return (
    <Modal
      opened
      size={860}
      yOffset="5vh"
      returnFocus={false}
      title={`Upgrade ${revisionTitle(revision)}`}
      onClose={onClose}
    >
      <QueryState query={versions}>
        {({ items }) => {
          const [newest] = items;
          if (!newest) return <EmptyState title="The upstream has no versions to move to" />;
          const suggested = items.find((item) => item.revision && item.revision.id === revision.upstream?.newer?.id);
          return <UpgradeForm revision={revision} versions={items} suggested={suggested ?? newest} onClose={onClose} />;
        }}
      </QueryState>
    </Modal>
  );
}
