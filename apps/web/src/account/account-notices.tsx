import { Button } from '@mantine/core';
import { IconLock } from '@tabler/icons-react';
import { useLocation } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { EmptyState, Notice } from '../ui';
import { Page } from '../ui/page';

export function SessionEnded(): ReactNode {
  const href = `/auth/sign-in?${new URLSearchParams({ next: useLocation().href })}`;
  const action = (
    <Button component="a" href={href} size="xs" variant="default">
      Sign in again
    </Button>
  );
  return (
    <Notice banner tone="warn" title="Your session has ended." action={action}>
      Unsaved edits to files are kept in this browser.
    </Notice>
  );
}

export function NoRolePage({ email }: { email: string }): ReactNode {
  return (
    <Page title="Welcome">
      <EmptyState icon={IconLock} title="You have no role yet">
        Ask whoever runs Veranda to give one to {email}, or to one of your groups. Then sign in again.
      </EmptyState>
    </Page>
  );
}
