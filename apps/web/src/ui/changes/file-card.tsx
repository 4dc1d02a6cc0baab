import type { ReactNode } from 'react';
import classes from './changes.module.css';

interface FileCardProps {
  readonly path: string;
  /** What follows the path in the heading. */
  readonly aside?: ReactNode;
  readonly children: ReactNode;
}

export function FileCard({ path, aside, children }: FileCardProps): ReactNode {
  return (
    <article className={classes.file} aria-label={path}>
      <header>
        <code>{path}</code>
        {aside}
      </header>
      {children}
    </article>
  );
}
