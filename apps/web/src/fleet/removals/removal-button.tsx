import { Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../../api/queries';
import { useAllowed } from '../../catalog/use-repositories';
import { useAcknowledgementOf } from '../../findings/use-acknowledgement';
import { Names, RemovalEffects, RemovalRequests } from '../../removals/removal-effects';
import { nameOf, type Place, useRemovalPlan } from '../../removals/use-removals';
import { ActionButton, countOf, QueryState, useShortcuts } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { RemarkInput } from '../../ui/remark-input';

const STEPS = {
  remove: {
    needs: 'propose',
    label: 'Remove',
    keys: 'shift+x',
    question: 'Propose to remove',
    submit: 'Propose removal',
    consequence:
      'Nothing changes until that is approved. Each package then leaves its branch in one commit, and its variant is deleted. Its tags stay.',
  },
  'approve-removal': {
    needs: 'approveDeletion',
    label: 'Approve',
    keys: 'shift+a',
    question: 'Remove',
    submit: 'Remove from the branch',
    consequence:
      'Each package leaves its branch in one commit, so GitOps tools will stop deploying it. If it has a variant, that is deleted. Its tags stay.',
  },
  'reject-removal': {
    needs: 'decide',
    label: 'Reject',
    keys: 'shift+r',
    question: 'Keep',
    submit: 'Keep them published',
    consequence: 'The proposals are withdrawn, and the packages stay on their branches.',
  },
} as const;

type Step = keyof typeof STEPS;

/** With the version that was on screen, if the step applies only to that. */
type Subject = Place & { readonly version?: string | undefined };

interface Props {
  readonly step: Step;
  readonly subjects: readonly Subject[];
  readonly disabledReason: string | false;
}

/** Proposes or decides the removal of many packages, after a dialog that says what goes with them. */
export function RemovalButton({ step, subjects: all, disabledReason: given }: Props): ReactNode {
  const [chosen, choose] = useState<readonly Subject[]>();
  const { label, keys, needs } = STEPS[step];
  const { allowed: subjects, denial } = useAllowed(all, ({ repository }, deniedIn) => deniedIn(repository)[needs]);
  const disabledReason = denial ?? given;
  useShortcuts('Fleet', [{ keys, label, enabled: !disabledReason, run: () => choose(subjects) }]);
  return (
    <>
      <ActionButton variant="default" disabledReason={disabledReason} onClick={() => choose(subjects)}>
        {label}
        {!disabledReason && ` ${subjects.length.toLocaleString('en')}`}
      </ActionButton>
      {chosen && <RemovalDialog step={step} subjects={chosen} onClose={() => choose(undefined)} />}
    </>
  );
}

function RemovalDialog({
  step,
  subjects,
  onClose,
}: Omit<Props, 'disabledReason'> & { onClose: () => void }): ReactNode {
  const { question, submit, consequence } = STEPS[step];
  const [typed, setTyped] = useState('');
  const plan = useRemovalPlan(subjects);
  const start = useApiMutation('POST /jobs', onClose);
  const message = typed.trim() || undefined;
  const revisions = (plan.data?.items ?? []).flatMap(({ branch, variant }, at) =>
    branch ? [{ variant: variant ?? undefined, id: branch.id, version: subjects[at]?.version ?? branch.version }] : [],
  );
  const { acknowledge, reason, checklist } = useAcknowledgementOf(step === 'approve-removal' ? revisions : [], {
    at: (count) => `at ${countOf(count, 'site')}`,
    deletion: true,
  });
  const needsReason = step === 'remove';
  const lack = plan.data ? 'None of these is on its branch any more.' : 'The plan is being worked out.';
  return (
    <FormDialog
      title={`${question} ${countOf(subjects.length, 'site')}?`}
      submitLabel={submit}
      danger={step !== 'reject-removal'}
      disabledReason={(revisions.length === 0 && lack) || reason || (needsReason && !message && 'Give a reason first.')}
      mutation={start}
      onSubmit={() => start.mutate({ body: { action: step, revisions, message, acknowledge } })}
      onClose={onClose}
    >
      <Text>{consequence}</Text>
      <Names names={subjects.map(nameOf)} />
      <QueryState query={plan}>
        {({ items }) => (
          <>
            {step !== 'remove' && <RemovalRequests removals={items} />}
            {step !== 'reject-removal' && <RemovalEffects removals={items} />}
          </>
        )}
      </QueryState>
      {checklist}
      <RemarkInput label={needsReason ? 'Reason' : 'Note (optional)'} value={typed} onChange={setTyped} />
    </FormDialog>
  );
}
