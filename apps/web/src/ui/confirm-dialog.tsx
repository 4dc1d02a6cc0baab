import { Button, Group, Modal, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useReturnFocus } from './use-return-focus';

interface Props {
  readonly title: string;
  readonly confirmLabel: string;
  readonly keepLabel?: string;
  readonly onConfirm: () => void;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** Asks before typed text is thrown away. Enter and Escape both keep it. */
export function ConfirmDialog(props: Props): ReactNode {
  const { title, confirmLabel, keepLabel = 'Keep editing', onConfirm, onClose, children } = props;
  useReturnFocus();
  return (
    <Modal opened title={title} returnFocus={false} onClose={onClose}>
      <Text>{children}</Text>
      <Group justify="end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={onClose}>
          {keepLabel}
        </Button>
        <Button color="red" onClick={onConfirm}>
          {confirmLabel}
        </Button>
      </Group>
    </Modal>
  );
}
