import { Loader } from '@mantine/core';
import type { PolicyReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf } from '../ui';
import { ShowMore } from '../ui/show-more';
import classes from './policies.module.css';

/** How much a report covers, so that an empty one is not taken for a clean one. */
export function ReportProgress({ report: { judged, pending, unjudged } }: { report: PolicyReport }): ReactNode {
  return (
    <div className={classes.progress}>
      <p role="status">
        {pending > 0 && <Loader size={12} color="gray" aria-hidden />}
        {countOf(judged, 'target')} judged
        {pending > 0 ? `, ${pending.toLocaleString('en')} to go` : ', as the branches hold them'}
      </p>
      {unjudged.length > 0 && (
        <details>
          <summary>{unjudged.length.toLocaleString('en')} could not be judged</summary>
          <ShowMore items={unjudged} first={20}>
            {(shown) => shown.map((words) => <p key={words}>{words}</p>)}
          </ShowMore>
        </details>
      )}
    </div>
  );
}
