import { TextInput, type TextInputProps } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useShortcuts } from './shortcuts/use-shortcuts';
import { focusRow } from './table/row-keys';

interface SearchInputProps extends Pick<TextInputProps, 'w' | 'autoFocus'> {
  readonly label: string;
  readonly value: string | undefined;
  readonly onChange: (value: string) => void;
}

export function SearchInput({ label, value = '', onChange, ...props }: SearchInputProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState(value);
  // This stays on screen while the next page loads, and a late report would lead back from it.
  const report = useDebouncedCallback(
    (text: string, page: string) => page === location.pathname && onChange(text),
    150,
  );
  // The address changes by links and the back button too, but lags behind someone who is typing.
  useEffect(() => {
    if (document.activeElement !== input.current) setTyped(value);
  }, [value]);
  useShortcuts('Lists', [{ keys: '/', label: 'Type in the search field', run: () => input.current?.select() }]);
  return (
    <TextInput
      ref={input}
      type="search"
      size="xs"
      w={230}
      maw="100%"
      {...props}
      maxLength={200}
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={14} aria-hidden />}
      value={typed}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        report(currentTarget.value, location.pathname);
      }}
      onKeyDown={({ key }) => key === 'ArrowDown' && focusRow(1)}
    />
  );
}
