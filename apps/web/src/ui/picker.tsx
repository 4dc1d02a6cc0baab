import { Loader, Modal, TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { groupBy } from '@veranda/krm';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react';
import { ErrorAlert } from './error-alert';
import classes from './picker.module.css';
import { useReturnFocus } from './use-return-focus';

export interface Choice {
  readonly key: string;
  /** Choices of one group are given together. */
  readonly group: string;
  readonly label: string;
  /** What ends its line, such as its keys or its state. */
  readonly aside?: ReactNode;
  readonly pick: () => void;
}

interface PickerProps {
  readonly label: string;
  readonly placeholder: string;
  readonly query: string;
  readonly onQuery: (query: string) => void;
  readonly choices: readonly Choice[];
  /** The request whose answer may add to the choices. */
  readonly request: { readonly isFetching: boolean; readonly error: Error | null };
  readonly onClose: () => void;
}

/** A dialog in which one types a few letters and picks from what matches. Mantine's Spotlight has no ARIA roles. */
export function Picker({ label, placeholder, query, onQuery, choices, request, onClose }: PickerProps): ReactNode {
  useReturnFocus();
  const id = useId();
  // By key, so that an answer that arrives late does not move the mark to another choice.
  const [marked, mark] = useState<string>();
  const index = Math.max(
    0,
    choices.findIndex(({ key }) => key === marked),
  );
  const idAt = (position: number): string => `${id}-${position}`;
  const activeId = choices.length > 0 ? idAt(index) : undefined;
  useEffect(() => void document.getElementById(activeId ?? '')?.scrollIntoView({ block: 'nearest' }), [activeId]);

  // Enter may come before the answer to what was typed, and then means that answer's first choice.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (!entered || request.isFetching) return;
    setEntered(false);
    // A choice may unmount this, which React does not do from within an effect.
    queueMicrotask(() => choices[index]?.pick());
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing || !['Enter', 'ArrowDown', 'ArrowUp'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') setEntered(true);
    else mark(choices.at((index + (event.key === 'ArrowDown' ? 1 : -1)) % choices.length)?.key);
  };
  return (
    <Modal.Root
      opened
      onClose={onClose}
      size={620}
      padding={0}
      yOffset="10vh"
      returnFocus={false}
      transitionProps={{ duration: 0 }}
    >
      <Modal.Overlay backgroundOpacity={0.45} />
      <Modal.Content aria-label={label} radius="lg" classNames={{ content: classes.picker }}>
        <TextInput
          variant="unstyled"
          size="md"
          role="combobox"
          aria-label={placeholder}
          aria-expanded={choices.length > 0}
          aria-controls={id}
          aria-activedescendant={activeId}
          placeholder={placeholder}
          autoFocus
          autoComplete="off"
          spellCheck={false}
          maxLength={200}
          leftSection={<IconSearch size={16} aria-hidden />}
          rightSection={request.isFetching && <Loader size={14} color="gray" />}
          value={query}
          onKeyDown={onKeyDown}
          onChange={({ currentTarget }) => {
            mark(undefined);
            onQuery(currentTarget.value);
          }}
        />
        <div id={id} role="listbox" aria-label={label} hidden={choices.length === 0}>
          {[...groupBy(choices, ({ group }) => group)].map(([group, members]) => (
            // biome-ignore lint/a11y/useSemanticElements: a listbox may hold groups, but no fieldset
            <div key={group} role="group" aria-label={group}>
              <div aria-hidden className={classes.group}>
                {group}
              </div>
              {members.map((choice) => (
                <button
                  key={choice.key}
                  id={idAt(choices.indexOf(choice))}
                  type="button"
                  role="option"
                  aria-selected={choice === choices[index]}
                  tabIndex={-1}
                  onPointerMove={() => mark(choice.key)}
                  onClick={choice.pick}
                >
                  <span>{choice.label}</span>
                  {choice.aside}
                </button>
              ))}
            </div>
          ))}
        </div>
        {choices.length === 0 && !request.isFetching && !request.error && <p role="status">Nothing matches.</p>}
        <ErrorAlert error={request.error} />
      </Modal.Content>
    </Modal.Root>
  );
}
