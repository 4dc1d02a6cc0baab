import { CloseButton, MultiSelect, NumberInput, Select, TextInput } from '@mantine/core';
import type { AnswerOf } from '@veranda/api';
import type { ReactNode } from 'react';
import { Notice } from '../../ui';
import { useSubjects } from '../subjects';
import type { Row } from './rules';
import classes from './stages.module.css';

type Plan = AnswerOf<'POST /rollouts/plan'>;

interface Props {
  readonly row: Row;
  readonly number: number;
  readonly choices: Pick<Plan, 'labels' | 'environments'>;
  readonly sites: Plan['rest'] | undefined;
  readonly onChange: (patch: Partial<Row>) => void;
  readonly onRemove: (() => void) | undefined;
}

const GATES = [
  { value: 'healthy', label: 'Healthy sites' },
  { value: 'manual', label: 'A person' },
];
const MOST_NAMED = 6;
const MOST_MINUTES = 14 * 24 * 60;

export function StageRow({ row, number, choices, sites, onChange, onRemove }: Props): ReactNode {
  const subjects = useSubjects();
  // A label has a "=", and an environment has none.
  const chosen = [...(row.environments ?? []), ...(row.labels?.split(',') ?? [])];
  const choose = (values: string[]): void =>
    onChange({
      environments: values.filter((it) => !it.includes('=')),
      labels: values.filter((it) => it.includes('=')).join(',') || undefined,
    });
  const minutes = (field: 'soakSeconds' | 'deadlineSeconds', label: string, placeholder: string): ReactNode => (
    <NumberInput
      label={label}
      placeholder={placeholder}
      disabled={row.gate === 'manual'}
      min={0}
      max={MOST_MINUTES}
      hideControls
      defaultValue={row[field] ? row[field] / 60 : ''}
      onChange={(value) => onChange({ [field]: Math.round(Number(value) * 60) || undefined })}
    />
  );
  const names = sites?.slice(0, MOST_NAMED).map(({ name }) => name.replace(/^[^/]*\//, ''));
  const unknown = row.gate === 'healthy' ? (sites ?? []).filter(({ unknownHealth }) => unknownHealth) : [];
  return (
    <>
      <fieldset className={classes.row} aria-label={`Stage ${number}`}>
        <TextInput
          label="Stage"
          maxLength={100}
          value={row.name}
          onChange={(event) => onChange({ name: event.currentTarget.value })}
        />
        <MultiSelect
          label="Labels or environments"
          className={classes.wide}
          placeholder={chosen.length === 0 ? 'Any' : undefined}
          searchable
          limit={200}
          data={[...new Set([...choices.environments, ...choices.labels, ...chosen])]}
          value={chosen}
          onChange={choose}
        />
        <NumberInput
          label="Up to %"
          placeholder="100"
          min={0}
          max={100}
          hideControls
          defaultValue={row.percent ?? ''}
          onChange={(value) => onChange({ percent: Math.min(Number(value), 100) || undefined })}
        />
        <Select
          label="Then wait for"
          className={classes.gate}
          allowDeselect={false}
          data={GATES}
          value={row.gate}
          onChange={(gate) => onChange({ gate: gate === 'manual' ? 'manual' : 'healthy' })}
        />
        {minutes('soakSeconds', 'Soak, min', '0')}
        {minutes('deadlineSeconds', 'Deadline, min', '60')}
        <TextInput
          label="May fail"
          placeholder="0, or 5%"
          defaultValue={row.tolerance ?? ''}
          onChange={({ currentTarget: { value } }) =>
            onChange({ tolerance: /^\d*$/.test(value.trim()) ? Number(value) : value.trim() })
          }
        />
        <footer>
          <p role="status">
            {sites && <strong>{subjects.count(sites.length)}</strong>}
            {sites?.length === 0 && ', so this stage is left out'}
            {names && names.length > 0 && `: ${names.join(', ')}${sites && sites.length > MOST_NAMED ? ', …' : ''}`}
          </p>
          {onRemove && <CloseButton size="sm" aria-label={`Remove stage ${number}`} onClick={onRemove} />}
        </footer>
      </fieldset>
      {unknown[0] && (
        <Notice tone="warn">
          This gate would wait in vain for the health of {subjects.count(unknown.length)}. {unknown[0].name}:{' '}
          {unknown[0].unknownHealth} Fix that, or wait for a person.
        </Notice>
      )}
    </>
  );
}
