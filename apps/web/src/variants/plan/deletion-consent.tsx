import { Checkbox, Text } from '@mantine/core';
import type { ObjectPlan } from '@veranda/api';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { countOf } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import classes from './plan.module.css';

/** A list of packages with a box to tick. The tick holds for that very list, and goes if the plan changes under it. */
export function useDeletionConsent(deletions: readonly string[]): { field: ReactNode; lack: string | false } {
  const [accepted, setAccepted] = useState('');
  const listed = deletions.join('\n');
  const field = deletions.length > 0 && (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <pre tabIndex={0} className={classes.deletions}>
        {listed}
      </pre>
      <Text c="dimmed">
        Their drafts are discarded, with any edits in them. What is published is proposed for deletion, and stays until
        someone approves that. To keep the packages, first set the deletion policy to orphan.
      </Text>
      <Checkbox
        label={`Delete ${countOf(deletions.length, 'package')}`}
        checked={accepted === listed}
        onChange={({ currentTarget }) => setAccepted(currentTarget.checked ? listed : '')}
      />
    </>
  );
  return { field, lack: deletions.length > 0 && accepted !== listed && 'Confirm the deletions first.' };
}

interface Props extends Pick<ComponentProps<typeof FormDialog>, 'mutation' | 'onClose'> {
  readonly plan: ObjectPlan;
  readonly onConfirm: () => void;
}

export function ConfirmDeletionsDialog({ plan, onConfirm, ...dialog }: Props): ReactNode {
  const { field, lack } = useDeletionConsent(plan.deletions);
  return (
    <FormDialog
      {...dialog}
      danger
      title="This change deletes packages"
      submitLabel="Apply and delete"
      disabledReason={lack}
      onSubmit={onConfirm}
    >
      {field}
    </FormDialog>
  );
}
