import { Button, Group, Modal, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { ActionButton } from '../../ui';
import { keepEdits } from './unsaved-store';

interface Props {
  readonly revisionId: string;
  readonly disabledReason?: string | false;
}

export function DiscardButton({ revisionId, disabledReason }: Props): ReactNode {
  const [asking, { open, close }] = useDisclosure();
  return (
    <>
      <ActionButton variant="default" disabledReason={disabledReason} onClick={open}>
        Discard edits
      </ActionButton>
      <Modal opened={asking} onClose={close} title="Discard your unsaved edits?">
        <Text>Every file goes back to what is saved. This cannot be undone.</Text>
        <Group justify="end" gap="xs" mt="lg">
          <Button variant="default" data-autofocus onClick={close}>
            Keep editing
          </Button>
          <Button color="red" onClick={() => keepEdits(revisionId, undefined)}>
            Discard
          </Button>
        </Group>
      </Modal>
    </>
  );
}
