import { Button, Group, Stack } from '@mantine/core';
import { getHotkeyHandler } from '@mantine/hooks';
import { type ReactNode, useRef } from 'react';
import { ActionButton } from './action-button';
import { ErrorAlert, isAccepted } from './error-alert';
import { InputDialog } from './input-dialog';
import classes from './ui.module.css';

interface FormDialogProps {
  readonly title: string;
  readonly submitLabel: string;
  readonly size?: number;
  /** Whether submitting destroys something. */
  readonly danger?: boolean;
  readonly disabledReason?: string | false;
  /** The request, unless submitting takes effect at once. */
  readonly mutation?: { readonly isPending: boolean; readonly error: Error | null };
  readonly onSubmit: () => void;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** A dialog for one write. A refusal is shown in place, and what was typed stays. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, submitLabel, size = 520, danger, disabledReason, mutation, onSubmit, onClose, children } = props;
  const form = useRef<HTMLFormElement>(null);
  if (isAccepted(mutation?.error)) {
    return (
      <InputDialog title={title} size={520} onClose={onClose}>
        {() => (
          <Stack gap="md">
            <ErrorAlert error={mutation.error} />
            <Group justify="flex-end">
              <Button onClick={onClose}>Close</Button>
            </Group>
          </Stack>
        )}
      </InputDialog>
    );
  }
  return (
    <InputDialog title={title} size={size} onClose={onClose}>
      {(cancel) => (
        <form
          ref={form}
          onKeyDown={getHotkeyHandler([['mod+Enter', () => form.current?.requestSubmit()]])}
          onSubmit={(event) => {
            event.preventDefault();
            if (!disabledReason && !mutation?.isPending) onSubmit();
          }}
        >
          <Stack gap="sm">{children}</Stack>
          <Stack gap="md" className={classes.dialogFooter}>
            <ErrorAlert error={mutation?.error} />
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={cancel}>
                Cancel
              </Button>
              <ActionButton
                type="submit"
                color={danger ? 'red' : undefined}
                loading={mutation?.isPending}
                disabledReason={!mutation?.isPending && disabledReason}
              >
                {submitLabel}
              </ActionButton>
            </Group>
          </Stack>
        </form>
      )}
    </InputDialog>
  );
}
