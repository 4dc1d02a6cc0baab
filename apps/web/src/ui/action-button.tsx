import { ActionIcon, Button, type ButtonProps, type ElementProps, Tooltip } from '@mantine/core';
import type { MouseEventHandler, ReactNode } from 'react';

interface Refusable {
  /** Why it cannot be pressed now. */
  readonly disabledReason?: string | false | null;
  readonly onClick?: MouseEventHandler<HTMLButtonElement>;
}

type ActionButtonProps = Refusable & Omit<ButtonProps, 'disabled'> & ElementProps<'button', keyof ButtonProps>;

/** A button that stays focusable while disabled, so that mouse, keyboard and screen reader all learn why. */
export function ActionButton({ disabledReason, onClick, ...props }: ActionButtonProps): ReactNode {
  return (
    <Tooltip label={disabledReason} disabled={!disabledReason} openDelay={0}>
      <Button {...props} {...pressProps({ disabledReason, onClick })} />
    </Tooltip>
  );
}

interface IconButtonProps extends Refusable {
  readonly label: string;
  readonly tooltip: string;
  readonly loading?: boolean;
  readonly children: ReactNode;
}

/** The same for an icon, whose tooltip otherwise says what it does. */
export function IconButton({ label, tooltip, disabledReason, onClick, ...props }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={disabledReason || tooltip}>
      <ActionIcon aria-label={label} {...props} {...pressProps({ disabledReason, onClick })} />
    </Tooltip>
  );
}

function pressProps({
  disabledReason,
  onClick,
}: Refusable): ElementProps<'button', 'color'> & { 'data-disabled'?: true } {
  if (!disabledReason) return { onClick };
  return {
    'data-disabled': true,
    'aria-disabled': true,
    'aria-description': disabledReason,
    onClick: (event) => event.preventDefault(),
  };
}
