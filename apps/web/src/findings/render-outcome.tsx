import { Group, Stack, Text } from '@mantine/core';
import type { RenderReport } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { ActionButton, countOf } from '../ui';
import { duration } from '../ui/step-words';
import { FindingList } from './finding-list';
import { RenderStatus } from './render-status';
import { useWaiverDenial } from './use-waiver-denial';
import { WaiveDialog } from './waive-dialog';

const consequences = {
  clean: '',
  failed: 'It cannot be proposed or approved until the errors are fixed.',
  incomplete: 'It cannot be proposed or approved until each function that cannot run is enabled or waived.',
};

export function RenderOutcome({ revisionId, report }: { revisionId: string; report: RenderReport }): ReactNode {
  const { status, steps, problems } = report;
  const [waiving, setWaiving] = useState<string>();
  const denied = useWaiverDenial('revision');
  const mustFix =
    status === 'clean' ? problems.some(({ severity }) => severity === 'error') : steps.some((step) => step.suggestion);
  const items = problems.map(({ waiverName, ...problem }) => ({
    ...problem,
    place: problem,
    children: waiverName && problem.severity === 'error' && (
      <ActionButton
        size="compact-xs"
        fz="xs"
        variant="default"
        disabledReason={denied}
        onClick={() => setWaiving(waiverName)}
      >
        Waive
      </ActionButton>
    ),
  }));
  const time = duration(steps.reduce((sum, { milliseconds }) => sum + milliseconds, 0));
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <RenderStatus status={status} steps={steps} problems={problems} />
        <Text c="dimmed">
          {steps.length > 0 && `${countOf(steps.length, 'step')} in ${time}. `}
          {consequences[mustFix ? 'failed' : status]}
        </Text>
      </Group>
      <FindingList label="Problems" revisionId={revisionId} items={items} />
      {waiving && (
        <WaiveDialog
          revisionId={revisionId}
          name={waiving}
          title="Waive this error"
          everywhere="The same error in a resource of this name, in every package"
          onClose={() => setWaiving(undefined)}
        >
          Do this only if your clusters accept the resource as it is, as a newer Kubernetes may.
        </WaiveDialog>
      )}
    </Stack>
  );
}
