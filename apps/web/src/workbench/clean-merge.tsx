import { Stack, Text, Title } from '@mantine/core';
import type { MergeReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { ChangeList, Tag, type Tone } from '../ui';
import { SubjectList } from './subject-list';
import type { Wording } from './wording';

interface SectionProps {
  readonly title: string;
  readonly count: number;
  readonly tone?: Tone;
  readonly note?: string;
  readonly children: ReactNode;
}

export function MergeSection({ title, count, tone, note, children }: SectionProps): ReactNode {
  if (count === 0) return null;
  return (
    <Stack component="section" aria-label={title} gap={8}>
      <Title order={3}>
        {title} <Tag tone={tone}>{count}</Tag>
      </Title>
      {note && <Text c="dimmed">{note}</Text>}
      {children}
    </Stack>
  );
}

export function cleanCount({ taken, kept, settled }: MergeReport): number {
  return taken.length + kept.length + settled.length;
}

/** All that a merge decided without asking. */
export function CleanMerge({ report, wording }: { report: MergeReport; wording: Wording }): ReactNode {
  const { taken, kept, settled, notices } = report;
  return (
    <>
      <MergeSection title="Worth a look" count={notices.length} tone="warn">
        <SubjectList label="Notices" items={notices} words={({ message }) => message} />
      </MergeSection>
      <MergeSection title={wording.merged.upstream} count={taken.length} tone="upstream">
        <ChangeList changes={taken} />
      </MergeSection>
      <MergeSection title={wording.merged.local} count={kept.length} tone="local">
        <ChangeList changes={kept} />
      </MergeSection>
      <MergeSection
        title="Resolved by the pipeline"
        count={settled.length}
        note="The sides differ here only by what a function writes, and it writes that again."
      >
        <SubjectList label="Fields" items={settled} />
      </MergeSection>
    </>
  );
}
