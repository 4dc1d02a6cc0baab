import type { Change } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import type { ComponentType, ReactNode } from 'react';
import { ShowMore } from '../show-more';
import { ChangeRow } from './change-row';
import classes from './changes.module.css';

interface ResourceChangesProps {
  readonly changes: readonly Change[];
  readonly Row?: ComponentType<{ change: Change }>;
}

/** The changes of one file, by resource. */
export function ResourceChanges({ changes, Row = ChangeRow }: ResourceChangesProps): ReactNode {
  return (
    <ShowMore items={changes} first={50}>
      {(shown) =>
        [...groupBy(shown, (change) => change.resource)].map(([resource, ofResource]) => (
          <div key={resource} className={classes.resource}>
            {resource && <div className={classes.resourceName}>{resource}</div>}
            <ul aria-label={resource ?? undefined}>
              {ofResource.map((change) => (
                <Row key={`${change.change} ${change.field} ${change.place?.line}`} change={change} />
              ))}
            </ul>
          </div>
        ))
      }
    </ShowMore>
  );
}
