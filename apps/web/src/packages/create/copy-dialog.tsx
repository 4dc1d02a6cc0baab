import { Text } from '@mantine/core';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { Notice, packageLabel, revisionLabel, suggestWorkspace } from '../../ui';
import { useSiblings } from '../use-siblings';
import { DraftDialog } from './draft-dialog';

export function CopyDialog({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  const siblings = useSiblings(revision) ?? [];
  const label = revisionLabel(revision);
  const latest = siblings.find((sibling) => sibling.latest);
  const taken = siblings.map((sibling) => sibling.workspace);
  return (
    <DraftDialog
      title={`New revision of ${packageLabel(revision)}`}
      draft={{
        repository: revision.repository,
        package: revision.package,
        workspace: suggestWorkspace(`edit ${label}`, taken),
        source: { type: 'copy', from: revision.id },
      }}
      onClose={onClose}
    >
      <Text>Starts a draft with the files of {label}.</Text>
      {!revision.latest && !revision.onBranch && (
        <Notice tone="warn" title={`${label} is not the latest revision.`}>
          Publishing this draft would undo what changed between {label} and{' '}
          {latest ? revisionLabel(latest) : 'the latest'}.
        </Notice>
      )}
    </DraftDialog>
  );
}
