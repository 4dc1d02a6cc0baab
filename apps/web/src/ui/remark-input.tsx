import { Textarea, type TextareaProps } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props extends Pick<TextareaProps, 'label' | 'rows' | 'maxLength' | 'value'> {
  readonly onChange: (text: string) => void;
}

/** The reason or note that goes with a step. It has the focus when its dialog opens. */
export function RemarkInput({ rows = 2, maxLength = 10_000, onChange, ...props }: Props): ReactNode {
  return (
    <Textarea
      {...props}
      rows={rows}
      maxLength={maxLength}
      data-autofocus
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
