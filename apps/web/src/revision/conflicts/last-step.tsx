import { IconCircleCheckFilled } from '@tabler/icons-react';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { RenderOutcome } from '../../findings/render-outcome';
import type { Workbench } from '../../workbench/choices/use-workbench';
import classes from '../../workbench/workbench.module.css';
import { ChangesTab } from '../changes/changes-tab';
import { useRenderReport } from '../render/use-render-report';
import { UndoButton } from './workbench-header';

/** No merge is open: all that the draft changes, under what stops its render, if anything does. */
export function LastStep({ revision, workbench }: { revision: Revision; workbench: Workbench }): ReactNode {
  const report = useRenderReport(revision.id).data;
  return (
    <div className={classes.workbench}>
      <div className={classes.lastStep}>
        <header>
          <IconCircleCheckFilled size={20} color="var(--good)" aria-hidden />
          <h2>{workbench.canUndo ? 'All conflicts are resolved' : 'No conflicts are open'}</h2>
          <span className={classes.route}>
            {revision.lifecycle === 'Draft' &&
              `Read the changes, then ${revision.pullRequest?.foreign ? 'push' : 'propose'} them.`}
          </span>
          {workbench.canUndo && <UndoButton workbench={workbench} />}
        </header>
        {report && report.status !== 'clean' && <RenderOutcome revisionId={revision.id} report={report} />}
      </div>
      <div className={classes.finalDiff}>
        <ChangesTab revision={revision} />
      </div>
    </div>
  );
}
