import { Group, Stack, Text } from '@mantine/core';
import type { RenderReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { countOf } from '../ui';
import { FindingList } from './finding-list';
import { RenderStatus } from './render-status';
import { duration } from './step-words';

const consequences = {
  clean: '',
  failed: 'It cannot be proposed or approved until the errors are mended.',
  incomplete: 'It cannot be proposed or approved until each function that cannot run is enabled or waived.',
};

export function RenderOutcome({ revisionId, report }: { revisionId: string; report: RenderReport }): ReactNode {
  const { status, steps, problems } = report;
  const time = duration(steps.reduce((sum, { milliseconds }) => sum + milliseconds, 0));
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <RenderStatus status={status} steps={steps} />
        <Text c="dimmed">
          {steps.length > 0 && `${countOf(steps.length, 'step')} in ${time}. `}
          {consequences[status]}
        </Text>
      </Group>
      <FindingList
        label="Problems"
        revisionId={revisionId}
        items={problems.map((problem) => ({ ...problem, place: problem }))}
      />
    </Stack>
  );
}
