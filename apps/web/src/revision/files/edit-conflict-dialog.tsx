import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { Conflict } from '@veranda/api';
import type { ReactNode } from 'react';
import { SubjectList } from '../../workbench/subject-list';
import type { Saving } from './use-save';

export function EditConflictDialog({
  conflicts,
  saving,
}: {
  conflicts: readonly Conflict[];
  saving: Saving;
}): ReactNode {
  return (
    <Modal opened size="lg" onClose={saving.dismiss} title="This clashes with a save that came first">
      <Stack>
        <Text>
          Nothing is saved yet, and nothing is lost. Your other edits merge cleanly; for these, choose what to keep.
        </Text>
        <SubjectList label="Conflicts" items={conflicts} words={({ summary }) => summary} />
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={saving.dismiss}>
            Keep editing
          </Button>
          <Button data-autofocus onClick={saving.saveWithConflicts}>
            Save and resolve conflicts
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
