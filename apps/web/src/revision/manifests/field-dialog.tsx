import { Radio, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import type { BodyOf } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { changedFiles } from '../../diffs/changed-files';
import { FileText } from '../../diffs/file-text';
import { countOf, ErrorAlert, Loading, notifyDone } from '../../ui';
import { FileCard } from '../../ui/changes/file-card';
import { FormDialog } from '../../ui/form-dialog';

type Change = BodyOf<'POST /revisions/:id/targets/field'>;

interface Props {
  readonly id: string;
  readonly field: Pick<Change, 'version' | 'target' | 'line'>;
  readonly name: string;
  /** Its value now. */
  readonly written: string;
  readonly onClose: () => void;
}

const PAUSE_MILLISECONDS = 300;

/** Gives a built field a value, and shows the edit that does so before it is saved. */
export function FieldDialog({ id, name, written, onClose, ...props }: Props): ReactNode {
  // A line means the field only in the version that was on screen.
  const [field] = useState(props.field);
  const [value, setValue] = useState(written);
  const [where, setWhere] = useState<Change['where']>('here');
  const [paused] = useDebouncedValue(value, PAUSE_MILLISECONDS);
  const params = { id };
  const isNew = value.trim() !== written;
  const plan = useQuery({
    ...apiQuery('POST /revisions/:id/targets/field', { params, body: { ...field, value, where } }),
    enabled: isNew && paused === value,
    staleTime: 'static',
    gcTime: 0,
  });
  const save = useApiMutation('PATCH /revisions/:id/files', () => {
    notifyDone(`Saved. It changes ${countOf(plan.data?.targets.length ?? 0, 'target')}.`);
    onClose();
  });
  const { files = {}, edit = [], targets = [] } = plan.data ?? {};
  const message = `Set ${name} ${where === 'here' ? `in ${field.target}` : 'everywhere'}`;
  return (
    <FormDialog
      title={`Change ${name}`}
      submitLabel="Save"
      disabledReason={
        !isNew ? 'Type another value first.' : (plan.error?.message ?? (!plan.data && 'It is being built.'))
      }
      mutation={save}
      onSubmit={() => save.mutate({ params, body: { version: field.version, files, message } })}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Value"
        value={value}
        onChange={({ currentTarget }) => setValue(currentTarget.value)}
      />
      <Radio.Group label="Where" value={where} onChange={(chosen) => setWhere(chosen as Change['where'])}>
        <Stack gap="xs" mt={6}>
          <Radio value="here" label="Here only" description={`A patch or a value for ${field.target}.`} />
          <Radio
            value="everywhere"
            label="Everywhere"
            description="In the file that sets it, for all that build on that."
          />
        </Stack>
      </Radio.Group>
      {isNew && plan.isPending && <Loading />}
      <ErrorAlert error={plan.error} />
      {plan.data && (
        <>
          <Text>It changes {countOf(targets.length, 'target')}.</Text>
          {changedFiles({ files: edit, changes: [] }).map((file) => (
            <FileCard key={file.path} path={file.path}>
              <FileText file={file} view="inline" />
            </FileCard>
          ))}
        </>
      )}
    </FormDialog>
  );
}
