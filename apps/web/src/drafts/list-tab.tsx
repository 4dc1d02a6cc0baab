import { Group, Text } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import { Link } from '@tanstack/react-router';
import type { GroupMember, OpenDraft } from '@veranda/api';
import type { ReactNode } from 'react';
import { bulkSteps } from '../bulk/bulk-steps';
import { isActive, useJobs } from '../bulk/jobs/job-status';
import { SelectBox, SelectionBar } from '../bulk/selection-bar';
import { StagesButton } from '../bulk/stages/stages-button';
import { StepButton } from '../bulk/step-button';
import { countOf, EmptyState, packageLabel, Tag, TimeAgo } from '../ui';
import { type Column, DataTable } from '../ui/table/data-table';
import { type Selection, useSelection } from '../ui/table/use-selection';
import { useDraftFilter, useDrafts } from './use-drafts';

const steps = ['catch-up', 'propose', 'approve', 'reject', 'discard'] as const;

export function ListTab(): ReactNode {
  const drafts = useDrafts().data?.items ?? [];
  // One that changes drops out of the selection, so a step takes only the versions that were selected.
  const selection = useSelection(drafts, ({ revision }) => `${revision.id} ${revision.version}`);
  const { chosen } = selection;
  const remade = (members: readonly GroupMember[]): string | false => {
    const ids = new Set(members.map(({ revision }) => revision.id));
    const count = drafts.filter(({ revision, madeBy }) => madeBy && ids.has(revision.id)).length;
    return (
      count > 0 &&
      `${countOf(count, 'of these is', 'of these are')} made by a variant, which will make a new draft without the edits. To give up a rollout, roll out the old revision.`
    );
  };
  return (
    <>
      <SelectionBar selection={selection} noun="revision" hint="Select the revisions to act on">
        {steps.map((step) => (
          <StepButton
            key={step}
            step={step}
            members={chosen.filter(bulkSteps[step].appliesTo)}
            disabledReason={chosen.length === 0 && 'Select some revisions first.'}
            warningFor={step === 'discard' ? remade : undefined}
          />
        ))}
        <StagesButton
          members={chosen.filter(bulkSteps.approve.appliesTo)}
          disabledReason={chosen.length === 0 && 'Select some revisions first.'}
        />
      </SelectionBar>
      {drafts.length > 0 ? (
        <DataTable
          label="Drafts and proposals"
          rows={drafts}
          columns={columnsFor(selection)}
          keyOf={({ revision }) => revision.id}
        />
      ) : (
        <NoDrafts />
      )}
    </>
  );
}

function columnsFor(selection: Selection<OpenDraft>): Column<OpenDraft>[] {
  return [
    { title: 'Package', width: '34%', cell: (draft) => <PackageCell draft={draft} selection={selection} /> },
    { title: 'Workspace', cell: ({ revision }) => revision.workspace },
    { title: 'Status', width: 240, cell: statusCell },
    { title: 'Last changed by', cell: ({ updatedBy }) => updatedBy.name },
    { title: 'When', width: 140, cell: ({ updatedAt }) => <TimeAgo at={updatedAt} /> },
  ];
}

function PackageCell({ draft, selection }: { draft: OpenDraft; selection: Selection<OpenDraft> }): ReactNode {
  const { id, repository, package: name, workspace } = draft.revision;
  return (
    <Group gap={10} wrap="nowrap">
      <SelectBox selection={selection} row={draft} name={`${repository}/${name} (${workspace})`} />
      <Link
        to={draft.hasConflicts ? '/revisions/$id/conflicts' : '/revisions/$id/changes'}
        params={{ id }}
        data-row-link
      >
        {name !== '.' && (
          <Text span inherit c="dimmed" fw={400}>
            {repository} /{' '}
          </Text>
        )}
        {packageLabel(draft.revision)}
      </Link>
    </Group>
  );
}

function statusCell({ revision: { lifecycle }, hasConflicts, isRollBack }: OpenDraft): ReactNode {
  return (
    <>
      <Tag tone={lifecycle === 'Draft' ? 'neutral' : 'warn'}>{lifecycle}</Tag> {isRollBack && <Tag>Roll back</Tag>}{' '}
      {hasConflicts && <Tag tone="bad">Conflicts</Tag>}
    </>
  );
}

function NoDrafts(): ReactNode {
  const isFiltered = Object.values(useDraftFilter()).some(Boolean);
  if (useJobs().data?.items.some(isActive))
    return <EmptyState title="Nothing here yet">Drafts appear as a job makes them.</EmptyState>;
  return (
    <EmptyState icon={IconChecks} title={isFiltered ? 'No draft or proposal matches' : 'No drafts or proposals'}>
      Those that have been published or discarded are no longer listed.
    </EmptyState>
  );
}
