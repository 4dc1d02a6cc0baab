import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import classes from './history.module.css';
import { Publications } from './publications';
import { RevisionSteps } from './revision-steps';

export function HistoryTab({ revision }: { revision: Revision }): ReactNode {
  return (
    <div className={classes.history} data-flows>
      <RevisionSteps revision={revision} />
      <Publications revision={revision} />
    </div>
  );
}
