import { Menu, UnstyledButton } from '@mantine/core';
import { IconChevronDown, IconHistory, IconLogout } from '@tabler/icons-react';
import { Link, useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { notifyError, useShortcuts } from '../ui';
import classes from './account.module.css';
import type { Session } from './use-session';

export function AccountMenu({ session: { user, signedIn } }: { session: Session }): ReactNode {
  const navigate = useNavigate();
  useShortcuts('Go to', [{ label: 'Activity', run: () => navigate({ to: '/activity' }) }]);
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <UnstyledButton className={classes.user}>
          <span>{user.name}</span>
          <IconChevronDown size={13} aria-hidden />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{signedIn ? `Signed in as ${user.email}` : `You act as ${user.email}`}</Menu.Label>
        <Menu.Item component={Link} to="/activity" leftSection={<IconHistory size={15} aria-hidden />}>
          Activity
        </Menu.Item>
        {signedIn && (
          <Menu.Item onClick={() => signOut().catch(notifyError)} leftSection={<IconLogout size={15} aria-hidden />}>
            Sign out
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

async function signOut(): Promise<void> {
  const { ok } = await fetch('/auth/sign-out', { method: 'POST' });
  if (!ok) throw new Error('You are still signed in. Try again.');
  location.assign('/auth/signed-out');
}
