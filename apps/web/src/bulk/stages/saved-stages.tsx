import { Group, Select, Stack, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLackOf } from '../../account/use-session';
import { apiQuery, useApiMutation } from '../../api/queries';
import { ActionButton, ErrorAlert, notifyDone } from '../../ui';
import { faultIn, type Row, rowOf, ruleOf } from './rules';

export function SavedStages({ rows, onUse }: { rows: readonly Row[]; onUse: (rows: Row[]) => void }): ReactNode {
  const plans = useQuery(apiQuery('GET /stage-plans', {})).data?.items ?? [];
  const [name, setName] = useState('');
  const saving = useApiMutation('POST /stage-plans', (plan) => notifyDone(`Saved the stages as ${plan.name}`));
  const deleting = useApiMutation('DELETE /stage-plans/:name', () => setName(''));
  const denial = useLackOf('approver', 'all repositories');
  const isSaved = plans.some((plan) => plan.name === name);
  const obstacle = denial ?? (name === '' ? 'Type a name first.' : faultIn(rows));
  const save = (): void => void (obstacle || saving.mutate({ body: { name, stages: rows.map(ruleOf) } }));
  return (
    <Stack gap="xs">
      <Group gap="xs">
        {plans.length > 0 && (
          <Select
            aria-label="Use saved stages"
            placeholder="Use saved stages"
            data={plans.map((plan) => plan.name)}
            value={isSaved ? name : null}
            onChange={(chosen) => {
              const plan = plans.find((it) => it.name === chosen);
              setName(chosen ?? '');
              if (plan) onUse(plan.stages.map(rowOf));
            }}
          />
        )}
        <TextInput
          aria-label="Name for these stages"
          placeholder="Name for these stages"
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
          // Enter would otherwise start the rollout.
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            save();
          }}
        />
        <ActionButton variant="default" disabledReason={obstacle} loading={saving.isPending} onClick={save}>
          {isSaved ? 'Replace' : 'Save'}
        </ActionButton>
        {isSaved && (
          <ActionButton variant="default" disabledReason={denial} onClick={() => deleting.mutate({ params: { name } })}>
            Delete
          </ActionButton>
        )}
      </Group>
      <ErrorAlert error={saving.error ?? deleting.error} />
    </Stack>
  );
}
