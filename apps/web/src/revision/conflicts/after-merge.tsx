import { getRouteApi } from '@tanstack/react-router';
import type { Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { useChecks } from '../../catalog/use-checks';
import { Loading } from '../../ui';
import type { Workbench } from '../../workbench/choices/use-workbench';
import { PatchWorkbench } from '../manifests/patches/patch-workbench';
import { useIsRepairing } from '../manifests/patches/use-repairing';
import { LastStep } from './last-step';
import { UndoButton } from './workbench-header';

const route = getRouteApi('/revisions/$id/conflicts');

/** No merge is open. Patches come next, since only now is it known what they meet. */
export function AfterMerge({ revision, workbench }: { revision: Revision; workbench: Workbench }): ReactNode {
  const { conflict } = route.useSearch();
  const navigate = route.useNavigate();
  const checks = useChecks(revision);
  const isRepairing = useIsRepairing(revision);
  if (checks.isLoading) return <Loading />;
  if (!isRepairing && !checks.data?.hasBrokenPatches) return <LastStep revision={revision} workbench={workbench} />;
  return (
    <PatchWorkbench
      revision={revision}
      selected={conflict}
      onSelect={(patch) => navigate({ search: { conflict: patch }, replace: true })}
    >
      {workbench.canUndo && <UndoButton workbench={workbench} />}
    </PatchWorkbench>
  );
}
