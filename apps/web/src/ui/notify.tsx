import { Button, Group } from '@mantine/core';
import { notifications } from '@mantine/notifications';

/** For a failure that has no form to show it. It stays until dismissed, since it may name a remedy. */
export function notifyError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  notifications.show({ id: message, color: 'red', message, autoClose: false });
}

/** For an outcome that its author may not expect. It stays until dismissed. */
export function notifyWarning(message: string): void {
  notifications.show({ id: message, color: 'yellow', message, autoClose: false });
}

export function notifyDone(message: string): void {
  notifications.show({ message, role: 'status' });
}

const UNDO_MILLISECONDS = 20_000;

/** For an action that took typed text away without asking. */
export function notifyUndoable(message: string, undo: () => void): void {
  const onClick = (): void => {
    notifications.hide(id);
    undo();
  };
  const id = notifications.show({
    role: 'status',
    // Only a few are shown at once, and errors stay.
    priority: 1,
    autoClose: UNDO_MILLISECONDS,
    message: (
      <Group justify="space-between" wrap="nowrap">
        {message}
        <Button variant="default" flex="none" onClick={onClick}>
          Undo
        </Button>
      </Group>
    ),
  });
}
