import { Stack } from '@mantine/core';
import type { UpgradePreview as Preview } from '@veranda/api';
import type { ReactNode } from 'react';
import { ChangeList, EmptyState, Notice } from '../../ui';
import { Message } from '../../ui/message';
import { CleanMerge, cleanCount, MergeSection } from '../../workbench/clean-merge';
import { SubjectList } from '../../workbench/subject-list';
import { wordings } from '../../workbench/wording';

/** What an upgrade would do, with what needs attention first. */
export function UpgradePreview({ preview }: { preview: Preview }): ReactNode {
  const { refusal, discarded, items, breaks } = preview;
  if (refusal)
    return (
      <Notice tone="warn">
        <Message text={refusal} />
      </Notice>
    );
  return (
    <Stack gap="lg">
      <MergeSection title="Local edits that would be lost" count={discarded.length} tone="bad">
        <ChangeList changes={discarded} />
      </MergeSection>
      <MergeSection title="Conflicts for you to resolve" count={items.length} tone="warn">
        <SubjectList label="Conflicts" items={items} words={({ summary }) => summary} />
      </MergeSection>
      <MergeSection
        title="Patches and builds that will break"
        count={breaks.length}
        tone="warn"
        note="You can fix these in the draft, once its conflicts are resolved."
      >
        <SubjectList
          label="Patches and builds"
          items={breaks.map(({ file, line, summary }) => ({
            file: line ? `${file}:${line}` : file,
            resource: null,
            field: '',
            summary,
          }))}
          words={({ summary }) => summary}
        />
      </MergeSection>
      <CleanMerge report={preview} wording={wordings.upgrade} />
      {discarded.length + items.length + breaks.length + cleanCount(preview) === 0 && (
        <EmptyState title="No resource changes">Only the upstream version in the Kptfile moves.</EmptyState>
      )}
    </Stack>
  );
}
