import { Button, Title, VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconMapOff } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { EmptyState } from './empty-state';
import classes from './page.module.css';

interface PageProps {
  readonly title: string;
  /** Goes before a title that would not tell the browser's tabs apart. */
  readonly within?: string;
  /** Links to what holds this page, before the title. */
  readonly trail?: ReactNode;
  /** What follows the title on its line, such as filters or tags. */
  readonly beside?: ReactNode;
  readonly actions?: ReactNode;
  /** The rest of the header. */
  readonly below?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, within, trail, beside, actions, below, children }: PageProps): ReactNode {
  useDocumentTitle(`${within ? `${within} ` : ''}${title} · Veranda`);
  return (
    <>
      <header className={classes.header}>
        <div className={classes.titleLine}>
          {trail && (
            <nav aria-label="Breadcrumbs" className={classes.trail}>
              {trail}
            </nav>
          )}
          <Title order={1}>{title}</Title>
          {beside}
          <div className={classes.actions}>{actions}</div>
        </div>
        {below}
      </header>
      {children}
    </>
  );
}

export function MissingPage(props: { title: string; action?: ReactNode; children: ReactNode }): ReactNode {
  useDocumentTitle(`${props.title} · Veranda`);
  const actions = (
    <>
      {props.action}
      <Button component={Link} to="/" variant="default">
        Go to the inbox
      </Button>
    </>
  );
  return (
    <>
      <VisuallyHidden component="h1">Not found</VisuallyHidden>
      <EmptyState icon={IconMapOff} title={props.title} action={actions}>
        {props.children}
      </EmptyState>
    </>
  );
}

/** A line of small facts under a page's title. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.facts}>{children}</div>;
}
