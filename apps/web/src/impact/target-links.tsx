import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ShowMore } from '../ui/show-more';
import classes from './impact.module.css';

/** Targets of the package `.`, each leading to its output in a revision. */
export function TargetLinks({ id, names, first }: { id: string; names: readonly string[]; first: number }): ReactNode {
  return (
    <div className={classes.targets}>
      <ShowMore items={names} first={first}>
        {(shown) =>
          shown.map((overlay) => (
            <Link key={overlay} to="/revisions/$id/manifests" params={{ id }} search={{ overlay }}>
              {overlay}
            </Link>
          ))
        }
      </ShowMore>
    </div>
  );
}
