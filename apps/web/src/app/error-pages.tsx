import { Button } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import type { ErrorComponentProps } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { EmptyState } from '../ui';
import { MissingPage } from '../ui/page';

export function NotFoundPage(): ReactNode {
  return <MissingPage title="Page not found">There is nothing at this address. Check the link.</MissingPage>;
}

/** Also what a tab shows that outlived its server's build, and so cannot load the next screen's code. */
export function CrashPage({ error }: ErrorComponentProps): ReactNode {
  return (
    <EmptyState
      icon={IconAlertTriangle}
      title="This screen could not be shown"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      {error instanceof Error ? error.message : String(error)}
    </EmptyState>
  );
}
