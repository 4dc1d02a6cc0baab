import { VisuallyHidden } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useShortcuts } from '../ui';
import { KeyCaps } from '../ui/shortcuts/key-caps';
import { activeShortcuts, type ShortcutGroup } from '../ui/shortcuts/use-shortcuts';
import classes from './palette.module.css';

const Palette = lazy(async () => ({ default: (await import('./palette')).Palette }));

const KEYS = 'mod+k';

export function PaletteButton(): ReactNode {
  const [opened, setOpened] = useState<{ commands: ShortcutGroup[]; opener: Element | null }>();
  const [query, setQuery] = useState('');
  const open = (): void => {
    setQuery('');
    setOpened({ commands: activeShortcuts(), opener: document.activeElement });
  };
  const close = (): void => {
    (opened?.opener as HTMLElement | null)?.focus();
    setOpened(undefined);
  };
  useShortcuts('Help', [{ keys: KEYS, label: 'Command palette', run: open }]);
  // What is typed while the palette's code loads belongs to it, and must not run shortcuts.
  const typeAhead = (
    <VisuallyHidden>
      {/* biome-ignore lint/a11y/noAutofocus: the user has just asked for it */}
      <input autoFocus aria-label="Command" value={query} onChange={({ target }) => setQuery(target.value)} />
    </VisuallyHidden>
  );
  return (
    <>
      <button type="button" className={classes.button} aria-label="Go to or run" onClick={open}>
        <IconSearch size={14} aria-hidden />
        <span>Go to or run</span>
        <KeyCaps keys={KEYS} />
      </button>
      {opened && (
        <Suspense fallback={typeAhead}>
          <Palette commands={opened.commands} query={query} onQuery={setQuery} onClose={close} />
        </Suspense>
      )}
    </>
  );
}
