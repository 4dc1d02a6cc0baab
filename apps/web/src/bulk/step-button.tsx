import { Text } from '@mantine/core';
import type { GroupMember } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../api/queries';
import { useAllowed } from '../catalog/use-repositories';
import { useAcknowledgementOf } from '../findings/use-acknowledgement';
import { ActionButton, Notice, useShortcuts } from '../ui';
import { FormDialog } from '../ui/form-dialog';
import { RemarkInput } from '../ui/remark-input';
import { type BulkStep, bulkSteps } from './bulk-steps';
import { SiteLinks } from './site-names';
import { useSubjects } from './subjects';

interface StepButtonProps {
  readonly step: BulkStep;
  readonly members: readonly GroupMember[];
  readonly isPrimary?: boolean;
  readonly disabledReason?: string | false;
  readonly label?: string;
  readonly keys?: string;
  /** What else the dialog says about the members. */
  readonly warningFor?: (members: readonly GroupMember[]) => string | false;
}

/** Takes many revisions one step, after a dialog that names them. */
export function StepButton({ step, members: all, isPrimary, disabledReason, ...own }: StepButtonProps): ReactNode {
  // The step applies to the versions of the moment when it was chosen, whatever arrives while the dialog is open.
  const [chosen, choose] = useState<readonly GroupMember[]>();
  const { verb, needs, right } = bulkSteps[step];
  const subjects = useSubjects();
  const { label = verb, keys = bulkSteps[step].keys } = own;
  const { allowed: members, denial } = useAllowed(
    all,
    ({ revision }, deniedIn) => deniedIn(revision.repository)[right],
  );
  const reason = denial || disabledReason || (members.length === 0 && `There is no ${needs} among these.`);
  useShortcuts(subjects.title, [{ keys, label, enabled: !reason, run: () => choose(members) }]);
  return (
    <>
      <ActionButton
        variant={isPrimary && !reason ? 'filled' : 'default'}
        disabledReason={reason}
        onClick={() => choose(members)}
      >
        {label}
        {!reason && ` ${members.length.toLocaleString('en')}`}
      </ActionButton>
      {chosen && (
        <StepDialog step={step} members={chosen} warning={own.warningFor?.(chosen)} onClose={() => choose(undefined)} />
      )}
    </>
  );
}

function StepDialog(props: {
  step: BulkStep;
  members: readonly GroupMember[];
  warning?: string | false;
  onClose: () => void;
}): ReactNode {
  const { step, members, warning, onClose } = props;
  const { verb, consequence, needsReason, hasNoNote, isDestructive } = bulkSteps[step];
  const subjects = useSubjects();
  const [typed, setTyped] = useState('');
  const start = useApiMutation('POST /jobs', onClose);
  const rollBacks = members.filter(({ isRollBack }) => isRollBack).length;
  const message = typed.trim() || undefined;
  const revisions = members.map(({ variant, revision: { id, version } }) => ({ variant, id, version }));
  const { acknowledge, reason, checklist } = useAcknowledgementOf(step === 'approve' ? revisions : [], {
    at: subjects.at,
  });
  return (
    <FormDialog
      title={`${verb} ${subjects.count(members.length)}?`}
      submitLabel={verb}
      danger={isDestructive}
      disabledReason={reason || (needsReason && !message && 'Give a reason first.')}
      mutation={start}
      onSubmit={() => start.mutate({ body: { action: step, revisions, message, acknowledge } })}
      onClose={onClose}
    >
      <Text>{consequence}</Text>
      {rollBacks > 0 && <Notice tone="warn">This is a roll back {subjects.at(rollBacks)}.</Notice>}
      {warning && <Notice tone="warn">{warning}</Notice>}
      <SiteLinks sites={members} />
      {checklist}
      {!hasNoNote && (
        <RemarkInput label={needsReason ? 'Reason' : 'Note (optional)'} rows={3} value={typed} onChange={setTyped} />
      )}
    </FormDialog>
  );
}
