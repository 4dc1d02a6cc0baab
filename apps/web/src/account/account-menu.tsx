import { Menu, UnstyledButton } from '@mantine/core';
import { IconChevronDown, IconHistory, IconLogout } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { notifyError } from '../ui';
import classes from './account.module.css';
import { signOut } from './auth-calls';
import type { Session } from './use-session';

export function AccountMenu({ session: { user, knownAs, signedIn } }: { session: Session }): ReactNode {
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <UnstyledButton className={classes.user}>
          <span>{user.name}</span>
          <IconChevronDown size={13} aria-hidden />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>{signedIn ? `Signed in as ${knownAs}` : `You act as ${user.email}`}</Menu.Label>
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
