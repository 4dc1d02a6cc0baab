import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconMoon, IconPlugConnectedX, IconSun } from '@tabler/icons-react';
import { Link, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { AccountMenu } from '../account/account-menu';
import type { Session } from '../account/use-session';
import { PaletteButton } from '../palette/palette-button';
import { IconButton, Tag, useShortcuts } from '../ui';
import classes from './layout.module.css';
import { useLiveUpdates } from './live/use-live-updates';
import { ShortcutHelp } from './shortcut-help';

/** Without `exact`, a section stays marked on the pages under its address. */
const sections = [
  { to: '/', label: 'Inbox', keys: 'g i', exact: true },
  { to: '/packages', label: 'Packages', keys: 'g p', exact: false },
  { to: '/revisions', label: 'Revisions', keys: 'g v', exact: true },
  { to: '/search', label: 'Search', keys: 'g s', exact: false },
  { to: '/fleet', label: 'Fleet', keys: 'g t', exact: false },
  { to: '/rollouts', label: 'Rollouts', keys: 'g o', exact: false },
  { to: '/variants', label: 'Variants', keys: 'g a', exact: false },
  { to: '/policies', label: 'Policies', keys: 'g l', exact: true },
  { to: '/repositories', label: 'Repositories', keys: 'g r', exact: true },
  { to: '/clusters', label: 'Clusters', keys: 'g k', exact: false },
] as const;

export function TopBar({ session }: { session: Session | undefined }): ReactNode {
  const connected = useLiveUpdates();
  const navigate = useNavigate();
  useShortcuts('Go to', [
    ...sections.map(({ to, label, keys }) => ({ keys, label, run: () => navigate({ to }) })),
    { label: 'Drafts and proposals', run: () => navigate({ to: '/drafts' }) },
  ]);
  return (
    <header className={classes.bar}>
      <div className={classes.brand}>
        <img src="/logo.svg" alt="" width={22} height={22} />
        Veranda
      </div>
      <nav aria-label="Main">
        {sections.map(({ to, label, exact }) => (
          <Link key={to} to={to} activeOptions={{ exact, includeSearch: false }}>
            {label}
          </Link>
        ))}
      </nav>
      <div role="status" title={connected ? undefined : 'What you see may be out of date.'}>
        {!connected && (
          <Tag tone="warn">
            <IconPlugConnectedX size={13} aria-hidden />
            Reconnecting…
          </Tag>
        )}
      </div>
      <PaletteButton />
      <ShortcutHelp />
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
