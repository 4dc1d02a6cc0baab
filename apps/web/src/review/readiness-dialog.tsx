import { Checkbox, Input, SegmentedControl, Textarea } from '@mantine/core';
import type { AnswerOf, Readiness } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../api/queries';
import { oneOf } from '../app/search-params';
import { Notice } from '../ui';
import { FormDialog } from '../ui/form-dialog';
import { NameInput } from '../ui/name-input';

const statuses = ['True', 'False', 'Unknown'] as const;

interface ReadinessDialogProps {
  readonly id: string;
  readonly conditions: AnswerOf<'GET /revisions/:id/conditions'>;
  /** Undefined to add one. */
  readonly existing: Readiness | undefined;
  readonly onClose: () => void;
}

export function ReadinessDialog({ id, conditions, existing, onClose }: ReadinessDialogProps): ReactNode {
  // A condition vouches for what its author saw. The server refuses it on any later version.
  const [{ version, items }] = useState(conditions);
  const [form, setForm] = useState<Readiness>(existing ?? { type: '', gate: true, status: null });
  const change = (part: Partial<Readiness>): void => setForm({ ...form, ...part });
  const set = useApiMutation('POST /revisions/:id/conditions', onClose);
  const type = form.type.trim();
  const removes = !form.gate && form.status === null;
  const condition = { ...form, type, reason: form.reason?.trim() || undefined, message: form.message || undefined };
  const whyNotAdd = (): string | false => {
    if (type === '') return 'Name it first.';
    if (items.some((item) => item.type === type)) return `${type} is in the list already. Set it there.`;
    return removes && 'Make it a gate, or give it a status.';
  };
  return (
    <FormDialog
      title={existing ? `Set ${existing.type}` : 'Add a gate or condition'}
      submitLabel={existing && removes ? 'Remove' : 'Save to the Kptfile'}
      danger={existing && removes}
      disabledReason={!existing && whyNotAdd()}
      mutation={set}
      onSubmit={() => set.mutate({ params: { id }, body: { version, condition } })}
      onClose={onClose}
    >
      {!existing && (
        <NameInput
          label="Name"
          placeholder="LoadTested"
          maxLength={316}
          data-autofocus
          value={form.type}
          onChange={(typed) => change({ type: typed })}
        />
      )}
      <Checkbox
        label="Gate: the draft cannot be proposed until this is True"
        checked={form.gate}
        onChange={({ currentTarget }) => change({ gate: currentTarget.checked })}
      />
      <Input.Wrapper label="Status" labelElement="div">
        <SegmentedControl
          fullWidth
          aria-label="Status"
          data={['Not set', ...statuses]}
          value={form.status ?? 'Not set'}
          onChange={(status) => change({ status: oneOf(statuses, status) ?? null })}
        />
      </Input.Wrapper>
      {form.status !== null && (
        <>
          <NameInput
            label="Reason (optional)"
            description="One word for programs, such as TestsPassed."
            maxLength={1024}
            value={form.reason ?? ''}
            onChange={(reason) => change({ reason })}
          />
          <Textarea
            label="Message (optional)"
            rows={2}
            maxLength={10_000}
            value={form.message ?? ''}
            onChange={({ currentTarget }) => change({ message: currentTarget.value })}
          />
        </>
      )}
      {existing && removes && <Notice>With neither a gate nor a status, it is removed from the Kptfile.</Notice>}
    </FormDialog>
  );
}
