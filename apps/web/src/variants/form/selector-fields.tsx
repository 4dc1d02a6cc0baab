import { NativeSelect, TagsInput } from '@mantine/core';
import { listAt } from '@veranda/krm';
import type { ReactNode } from 'react';
import { TextField } from './inputs';
import { Rows, Section } from './layout';
import { MapRows } from './map-rows';
import type { FieldProps } from './use-object-form';

const OPERATORS = [
  { value: 'In', label: 'is one of' },
  { value: 'NotIn', label: 'is none of' },
  { value: 'Exists', label: 'is set' },
  { value: 'DoesNotExist', label: 'is not set' },
];

export function SelectorFields({ form, path }: FieldProps): ReactNode {
  return (
    <Section title="Selector" about="Every label and condition must hold. With none, everything is selected.">
      <MapRows form={form} path={[...path, 'matchLabels']} noun="label" />
      <Rows form={form} path={[...path, 'matchExpressions']} noun="condition" blank={{ key: '', operator: 'Exists' }}>
        {(row) => <Condition form={form} path={row} />}
      </Rows>
    </Section>
  );
}

function Condition({ form, path }: FieldProps): ReactNode {
  const operator = String(form.valueAt([...path, 'operator']));
  const values = listAt(form.valueAt(path), 'values').map(String);
  return (
    <>
      <TextField form={form} path={[...path, 'key']} label="Label" placeholder="Label" hidesLabel />
      <NativeSelect
        size="xs"
        aria-label="Test"
        data={OPERATORS}
        value={operator}
        onChange={({ currentTarget: { value } }) =>
          form.assign(path, { operator: value, values: value.endsWith('In') ? values : undefined })
        }
      />
      {operator.endsWith('In') && (
        <TagsInput
          size="xs"
          aria-label="Values"
          value={values}
          onChange={(next) => form.set([...path, 'values'], next)}
        />
      )}
    </>
  );
}
