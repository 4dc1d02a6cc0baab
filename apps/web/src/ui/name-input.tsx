import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

interface NameInputProps extends Omit<TextInputProps, 'onChange'> {
  readonly onChange: (value: string) => void;
}

/** A field for a name or an address, which a browser should neither correct nor complete. */
export function NameInput({ onChange, ...props }: NameInputProps): ReactNode {
  return (
    <TextInput
      {...props}
      withAsterisk={false}
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
