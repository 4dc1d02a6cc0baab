import { Checkbox, Group, NativeSelect, Text, Textarea } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { NameInput } from '../ui/name-input';
import { type EditForm, FORMS, type FormField, type Values } from './forms';

interface Props {
  readonly form: EditForm;
  readonly values: Values;
  readonly onForm: (form: EditForm) => void;
  readonly onValues: (values: Values) => void;
}

export function EditFields({ form, values, onForm, onValues }: Props): ReactNode {
  return (
    <>
      <NativeSelect
        label="Edit"
        data-autofocus
        data={FORMS.map(({ label }) => label)}
        value={form.label}
        onChange={({ currentTarget }) => onForm(FORMS[currentTarget.selectedIndex] ?? form)}
      />
      <Text c="dimmed">{form.help}</Text>
      {form.rows.map((row) => (
        <Group key={`${form.label} ${row[0]?.key}`} grow align="flex-start">
          {row.map((field) => (
            <Field
              key={field.key}
              field={field}
              value={values[field.key] ?? ''}
              onChange={(value) => onValues({ ...values, [field.key]: value })}
            />
          ))}
        </Group>
      ))}
    </>
  );
}

interface FieldProps {
  readonly field: FormField;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

function Field({ field, value, onChange }: FieldProps): ReactNode {
  const { type, label, placeholder, description } = field;
  const shared = { label, placeholder, description, value };
  if (type === 'function') return <FunctionField field={field} value={value} onChange={onChange} />;
  if (type === 'switch')
    return (
      <Checkbox
        label={label}
        checked={value !== ''}
        onChange={({ currentTarget }) => onChange(currentTarget.checked ? 'on' : '')}
      />
    );
  if (type !== 'lines') return <NameInput {...shared} onChange={onChange} />;
  const styles = { input: { fontFamily: 'var(--mantine-font-family-monospace)' } };
  return (
    <Textarea
      {...shared}
      rows={6}
      spellCheck={false}
      styles={styles}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

function FunctionField({ field: { label }, value, onChange }: FieldProps): ReactNode {
  const functions =
    useQuery(apiQuery('GET /functions', {})).data?.items.filter(({ stage }) => stage === 'mutators') ?? [];
  return (
    <NativeSelect
      label={label}
      description={functions.find(({ image }) => image === value)?.description}
      inputWrapperOrder={['label', 'input', 'description']}
      data={[
        { value: '', label: 'Choose one' },
        ...functions.map(({ name, image }) => ({ value: image, label: name })),
      ]}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}
