import { Anchor } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import classes from './impact.module.css';

/** Targets of the package `.`, each leading to its output in a revision. */
export function TargetLinks({ id, names, first }: { id: string; names: readonly string[]; first: number }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? names : names.slice(0, first);
  return (
    <div className={classes.targets}>
      {shown.map((overlay) => (
        <Link key={overlay} to="/revisions/$id/manifests" params={{ id }} search={{ overlay }}>
          {overlay}
        </Link>
      ))}
      {shown.length < names.length && (
        <Anchor component="button" fz="xs" onClick={() => setShowsAll(true)}>
          and {names.length - shown.length} more
        </Anchor>
      )}
    </div>
  );
}
