import { Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useSiblings } from '../../catalog/use-siblings';
import { Notice, packageLabel, revisionLabel, suggestWorkspace } from '../../ui';
import { DraftDialog } from './draft-dialog';

export function CopyDialog({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  // The file that is being read is most likely the one to edit.
  const { path, line } = useSearch({ strict: false });
  const siblings = useSiblings(revision) ?? [];
  const start = siblings.find((sibling) => sibling.latest) ?? revision;
  const label = revisionLabel(start);
  const taken = siblings.map((sibling) => sibling.workspace);
  // The published changes of `.` keep their names, and are not among its siblings.
  const [mark] = useState(() => Math.random().toString(36).slice(2, 7));
  return (
    <DraftDialog
      title={`New ${revision.plain ? 'draft' : 'revision'} of ${packageLabel(revision)}`}
      isBranch={revision.plain}
      place={path ? { path, line } : undefined}
      draft={{
        repository: revision.repository,
        package: revision.package,
        workspace: suggestWorkspace(`edit ${revision.plain ? mark : label}`, taken),
        source: { type: 'copy', from: revision.id },
      }}
      onClose={onClose}
    >
      <Text>Starts a draft with the files of {start.onBranch ? `the branch ${start.workspace}` : label}.</Text>
      {revision.offBranch && <Notice tone="warn">Publishing it puts the package back on the branch.</Notice>}
      {start.id !== revision.id && !revision.onBranch && (
        <Notice title={`The branch has changed since ${revisionLabel(revision)}.`}>
          The draft keeps those changes. To undo some, roll back.
        </Notice>
      )}
    </DraftDialog>
  );
}
