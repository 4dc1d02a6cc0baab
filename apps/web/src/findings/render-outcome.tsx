import { Group, Stack, Text } from '@mantine/core';
import type { RenderReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf } from '../ui';
import { duration } from '../ui/step-words';
import { FindingList } from './finding-list';
import { FindingWaiver } from './finding-waiver';
import { RenderStatus } from './render-status';

const consequences = {
  clean: '',
  failed: 'It cannot be proposed or approved until the errors are fixed.',
  incomplete: 'It cannot be proposed or approved until each function that cannot run is enabled or waived.',
};

export function RenderOutcome({ revisionId, report }: { revisionId: string; report: RenderReport }): ReactNode {
  const { status, steps, problems } = report;

  const mustFix =
    status === 'clean' ? problems.some(({ severity }) => severity === 'error') : steps.some((step) => step.suggestion);
  const items = problems.map((problem) => ({
    ...problem,
    place: problem,
    children: <FindingWaiver revisionId={revisionId} finding={problem} />,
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
    </Stack>
  );
}
