import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconMoon, IconPlugConnectedX, IconSun } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { AccountMenu } from '../account/account-menu';
import type { Session } from '../account/use-session';
import { PaletteButton } from '../palette/palette-button';
import { IconButton, Tag, useShortcuts } from '../ui';
import classes from './layout.module.css';
import { useLiveUpdates } from './live/use-live-updates';
import { MainNavigation } from './main-navigation';
import { ShortcutHelp } from './shortcut-help';

export function TopBar({ session }: { session: Session | undefined }): ReactNode {
  const connected = useLiveUpdates();
  return (
    <header className={classes.bar}>
      <div className={classes.brand}>
        <img src="/logo.svg" alt="" width={22} height={22} />
        Veranda
      </div>
      <MainNavigation />
      <div role="status" title={connected ? undefined : 'What you see may be out of date.'}>
        {!connected && (
          <Tag tone="warn">
            <IconPlugConnectedX size={13} aria-hidden />
            Reconnecting…
          </Tag>
        )}
      </div>
      <PaletteButton />
      <div className={classes.keyboardOnly}>
        <ShortcutHelp />
      </div>
      <ThemeToggle />
      {session && <AccountMenu session={session} />}
    </header>
  );
}

function ThemeToggle(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme('light', { getInitialValueInEffect: false }) === 'dark' ? 'light' : 'dark';
  const label = `Switch to the ${other} theme`;
  useShortcuts('Help', [{ label, run: () => setColorScheme(other) }]);
  return (
    <IconButton label={label} tooltip={label} onClick={() => setColorScheme(other)}>
      {other === 'dark' ? <IconMoon size={17} /> : <IconSun size={17} />}
    </IconButton>
  );
}
