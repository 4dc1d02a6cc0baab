import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { AnswerOf, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { EmptyState, QueryState } from '../ui';
import { AfterMerge } from './after-merge';
import { useWorkbench } from './choices/use-workbench';
import { CleanMerge, cleanCount } from './clean-merge';
import { ConflictList } from './conflict-list';
import { ConflictView } from './conflict-view';
import { wordings } from './wording';
import classes from './workbench.module.css';
import { WorkbenchHeader } from './workbench-header';

export function ConflictsTab({ revision }: { revision: Revision }): ReactNode {
  const query = useQuery(apiQuery('GET /revisions/:id/conflicts', { params: { id: revision.id } }));
  return <QueryState query={query}>{(report) => <Merge revision={revision} report={report} />}</QueryState>;
}

function Merge({
  revision,
  report,
}: {
  revision: Revision;
  report: AnswerOf<'GET /revisions/:id/conflicts'>;
}): ReactNode {
  const workbench = useWorkbench(revision.id, report);
  const { kind, labels } = report;
  if (!kind || !labels) return <AfterMerge revision={revision} workbench={workbench} />;
  const shared = { workbench, wording: wordings[kind] };
  return (
    <div className={classes.workbench}>
      <WorkbenchHeader labels={labels} {...shared} />
      <div className={classes.body}>
        <ConflictList report={report} {...shared} />
        {workbench.selected ? (
          <ConflictView revisionId={revision.id} conflict={workbench.selected} labels={labels} {...shared} />
        ) : (
          <Stack className={classes.clean} gap="lg" tabIndex={0}>
            {cleanCount(report) === 0 && <EmptyState title="Nothing else changed on either side" />}
            <CleanMerge report={report} wording={shared.wording} />
          </Stack>
        )}
      </div>
    </div>
  );
}
