import { Button, Checkbox, Group, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { GroupMember } from '@veranda/api';
import { type ReactNode, useMemo, useState } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { useRepositories } from '../../catalog/use-repositories';
import { useAcknowledgementOf } from '../../findings/use-acknowledgement';
import { ErrorAlert, Loading, Notice } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { useSubjects } from '../subjects';
import { faultIn, type Row, rowOf, ruleOf, suggestedRows } from './rules';
import { SavedStages } from './saved-stages';
import { StageRow } from './stage-row';

const SOAK_SECONDS = 600;
/** Short enough to watch. */
const DEMO_SOAK_SECONDS = 15;

export function StagesDialog({
  members,
  onClose,
}: {
  members: readonly GroupMember[];
  onClose: () => void;
}): ReactNode {
  const subjects = useSubjects();
  const navigate = useNavigate();
  const versions = new Map(members.map(({ revision: { id, version } }) => [id, version]));
  const revisions = [...versions.keys()];
  const [title, setTitle] = useState(() => suggestedTitle(members));
  const [rollBackOnFailure, setRollBack] = useState(false);

  const demo = useRepositories()?.filter((it) => it.demo) ?? [];
  const isDemo = members.every(({ revision }) => demo.some(({ name }) => name === revision.repository));
  const soakSeconds = isDemo ? DEMO_SOAK_SECONDS : SOAK_SECONDS;
  const choices = useQuery(apiQuery('POST /rollouts/plan', { body: { revisions, stages: [] } }));
  const suggested = useMemo(
    () => choices.data && suggestedRows(members.length, choices.data, soakSeconds),
    [choices.data, members, soakSeconds],
  );
  const [edited, setRows] = useState<readonly Row[]>();
  const rows = edited ?? suggested;
  const [settled] = useDebouncedValue(rows, 200);
  // Names and gates decide no site's stage.
  const selectors = settled?.map(({ labels, environments, percent }) => ({
    labels,
    environments,
    percent,
    name: 'a',
    gate: 'manual' as const,
  }));
  const plan = useQuery({
    ...apiQuery('POST /rollouts/plan', { body: { revisions, stages: selectors ?? [] } }),
    enabled: settled !== undefined,
    placeholderData: keepPreviousData,
  });
  const isPlanned = rows === settled && plan.isSuccess && !plan.isPlaceholderData;
  const stages = (rows ?? []).flatMap((row, at) => {
    const { labels: _labels, environments: _environments, percent: _percent, ...gate } = ruleOf(row);
    const own = (plan.data?.stages[at] ?? []).map(({ id }) => ({ id, version: versions.get(id) ?? '' }));
    return own.length > 0 ? { ...gate, revisions: own } : [];
  });
  const rest = plan.data?.rest.length ?? 0;

  const risks = useAcknowledgementOf(
    members.map(({ revision }) => revision),
    { at: subjects.at },
  );
  const start = useApiMutation('POST /rollouts', ({ id }) => navigate({ to: '/rollouts/$id', params: { id } }));
  const obstacle =
    (title.trim() === '' && 'Give it a title.') ||
    faultIn(rows ?? []) ||
    (!isPlanned && 'The stages are still being worked out.') ||
    (stages.length === 0 && 'No stage has a site.');
  return (
    <FormDialog
      title={`Approve ${subjects.count(members.length)} in stages`}
      size={1000}
      submitLabel="Approve and start"
      disabledReason={obstacle || risks.reason}
      mutation={start}
      onSubmit={() => start.mutate({ body: { title, stages, rollBackOnFailure, acknowledge: risks.acknowledge } })}
      onClose={onClose}
    >
      <Text c="dimmed">
        You approve these versions once. The first stage is published now, and each of the others after the gate before
        it.
      </Text>
      <TextInput
        label="Title"
        data-autofocus
        maxLength={200}
        value={title}
        onChange={(event) => setTitle(event.currentTarget.value)}
      />
      <ErrorAlert error={choices.error ?? plan.error} />
      {choices.isPending && <Loading />}
      {rows && choices.data && (
        <>
          {rows.map((row, at) => (
            <StageRow
              key={row.key}
              row={row}
              number={at + 1}
              choices={choices.data}
              sites={plan.data?.stages[at]}
              onChange={(patch) => setRows(rows.with(at, { ...row, ...patch }))}
              onRemove={rows.length > 1 ? () => setRows(rows.toSpliced(at, 1)) : undefined}
            />
          ))}
          <Group gap="xs" justify="space-between" align="flex-start">
            <Button
              variant="default"
              onClick={() =>
                setRows([...rows, rowOf({ name: `stage ${rows.length + 1}`, gate: 'healthy', soakSeconds })])
              }
            >
              Add a stage
            </Button>
            <SavedStages rows={rows} onUse={setRows} />
          </Group>
        </>
      )}
      {rest > 0 && <Notice tone="warn">No stage takes {subjects.count(rest)}, which will stay unapproved.</Notice>}
      <Checkbox
        label="Roll back all stages if one is unhealthy"
        description="Otherwise the rollout stops, and waits for someone."
        checked={rollBackOnFailure}
        onChange={(event) => setRollBack(event.currentTarget.checked)}
      />
      {risks.checklist}
    </FormDialog>
  );
}

/** What the names of the drafts have in common, unless variants have numbered them. */
function suggestedTitle(members: readonly GroupMember[]): string {
  const [first = [], ...others] = members.map(({ revision }) => revision.workspace.split('-'));
  const differs = first.findIndex((word, at) => others.some((words) => words[at] !== word));
  const common = first.slice(0, differs < 0 ? undefined : differs).join('-');
  return common.startsWith('packagevariant') ? '' : common;
}
