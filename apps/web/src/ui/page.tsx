import { Button, Title, VisuallyHidden } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconMapOff } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { EmptyState } from './empty-state';
import classes from './page.module.css';
import { sections, sectionWith } from './sections';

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
          {trail ? <Title order={1}>{title}</Title> : <SectionTitle title={title} />}
          {beside}
          <div className={classes.actions}>{actions}</div>
        </div>
        {below}
      </header>
      {children}
    </>
  );
}

/** The title of a section's page stands among links to the section's other pages. */
function SectionTitle({ title }: { title: string }): ReactNode {
  const section = sectionWith((page) => page.title === title);
  if (!section || sections[section].length === 1) return <Title order={1}>{title}</Title>;
  return (
    <nav aria-label={`Pages of ${section}`} className={classes.pages}>
      {sections[section].map((page) =>
        page.title === title ? (
          <Title key={page.to} order={1}>
            {title}
          </Title>
        ) : (
          <Link key={page.to} to={page.to}>
            {page.title}
          </Link>
        ),
      )}
    </nav>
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
