import { notifications } from '@mantine/notifications';

/** For a failure that has no form to show it. It stays until dismissed, since it may name a remedy. */
export function notifyError(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  notifications.show({ id: message, color: 'red', message, autoClose: false });
}

export function notifyDone(message: string): void {
  notifications.show({ message, role: 'status' });
}
