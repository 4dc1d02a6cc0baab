import { Modal, type ModalProps } from '@mantine/core';
import { useBlocker } from '@tanstack/react-router';
import { type ReactNode, useRef, useState } from 'react';
import { ConfirmDialog } from './confirm-dialog';
import { useReturnFocus } from './use-return-focus';

interface Props extends Pick<ModalProps, 'title' | 'size' | 'yOffset'> {
  readonly onClose: () => void;
  /** Given the function for its Cancel button. */
  readonly children: (cancel: () => void) => ReactNode;
}

const TEXT_FIELDS = 'textarea, input:not([type=checkbox], [type=radio], [type=file])';

/** A dialog with fields. Once something is typed in them, every way out but submitting asks first. */
export function InputDialog({ onClose, children, ...modal }: Props): ReactNode {
  useReturnFocus();
  const [typedIn] = useState(() => new Set<HTMLInputElement>());
  const [isAsking, setAsking] = useState(false);
  const followsLink = useRef(false);
  const hasText = (): boolean => [...typedIn].some(({ value }) => value.trim() !== '');
  const leaving = useBlocker({
    // Any other new address is where submitting or closing leads.
    shouldBlockFn: ({ action }) => hasText() && (followsLink.current || (action !== 'PUSH' && action !== 'REPLACE')),
    enableBeforeUnload: hasText,
    withResolver: true,
  });
  const cancel = (): void => (hasText() ? setAsking(true) : onClose());
  const keep = (): void => {
    followsLink.current = false;
    leaving.reset?.();
    setAsking(false);
  };
  const isCovered = isAsking || leaving.status === 'blocked';
  return (
    <>
      <Modal
        {...modal}
        opened
        returnFocus={false}
        closeOnClickOutside={false}
        closeOnEscape={!isCovered}
        onClose={cancel}
        onInput={({ target }) => {
          if ((target as Element).matches(TEXT_FIELDS)) typedIn.add(target as HTMLInputElement);
        }}
        onClickCapture={({ target, ctrlKey, metaKey, shiftKey }) => {
          const link = (target as Element).closest('a:not([target], [download])');
          followsLink.current = link !== null && !ctrlKey && !metaKey && !shiftKey;
        }}
      >
        {children(cancel)}
      </Modal>
      {isCovered && (
        <ConfirmDialog
          title="Discard what you typed?"
          confirmLabel="Discard"
          onConfirm={leaving.proceed ?? onClose}
          onClose={keep}
        >
          It has not been sent, and is not kept.
        </ConfirmDialog>
      )}
    </>
  );
}
