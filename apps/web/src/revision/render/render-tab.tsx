import { Stack } from '@mantine/core';
import { IconRoute } from '@tabler/icons-react';
import { useLocation, useNavigate } from '@tanstack/react-router';
import type { RenderReport, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { FileLink } from '../../catalog/file-link';
import classes from '../../findings/render.module.css';
import { RenderOutcome } from '../../findings/render-outcome';
import { WaiverNotice } from '../../findings/waiver-notice';
import { EmptyState, Notice, QueryState, useShortcuts } from '../../ui';
import { useHasUnsavedEdits } from '../../unsaved/use-has-unsaved-edits';
import { StepDetail } from './step-detail';
import { StepList, stepHash } from './step-list';
import { useRenderReport } from './use-render-report';

export function RenderTab({ revision: { id } }: { revision: Revision }): ReactNode {
  const query = useRenderReport(id);
  const unsaved = useHasUnsavedEdits(id);
  return (
    <QueryState query={query}>
      {(report) => (
        <div className={classes.tab}>
          <Stack className={classes.summary} gap="xs">
            <RenderOutcome revisionId={id} report={report} />
            {report.waivers.map((waiver) => (
              <WaiverNotice
                key={waiver.id}
                waiver={waiver}
                name={waiver.function.startsWith('finding-') ? 'An error in the output' : undefined}
              />
            ))}
            {unsaved && <Notice>This is the render of what is saved. The editor previews your unsaved edits.</Notice>}
          </Stack>
          <Pipeline revisionId={id} report={report} />
        </div>
      )}
    </QueryState>
  );
}

function Pipeline({ revisionId, report: { steps, status } }: { revisionId: string; report: RenderReport }): ReactNode {
  const { hash } = useLocation();
  const navigate = useNavigate();
  const named = steps.findIndex((_step, position) => stepHash(position) === hash);
  const troubled = steps.findIndex(({ outcome }) => outcome === 'failed' || outcome === 'unavailable');
  const selected = named >= 0 ? named : Math.max(0, troubled);
  const select = (position: number): unknown =>
    steps[position] && navigate({ to: '.', hash: stepHash(position), replace: true, hashScrollIntoView: false });
  useShortcuts('Render', [
    { keys: 'j', label: 'Next step', run: () => select(selected + 1) },
    { keys: 'k', label: 'Previous step', run: () => select(selected - 1) },
  ]);

  const step = steps[selected];
  if (!step && status !== 'clean')
    return <EmptyState title="The pipeline did not start">Fix the problems above first.</EmptyState>;
  if (!step) {
    return (
      <EmptyState
        icon={IconRoute}
        title="This package has no pipeline"
        action={<FileLink revisionId={revisionId} file="Kptfile" />}
      >
        Its files are published as they are written. Functions go under <code>pipeline</code> in the Kptfile.
      </EmptyState>
    );
  }
  return (
    <div className={classes.pipeline}>
      <StepList steps={steps} selected={selected} />
      <div className={classes.detail} key={selected}>
        <StepDetail revisionId={revisionId} step={step} />
      </div>
    </div>
  );
}
