import { Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { actionWords, blockerOf, type RevisionState } from '../../catalog/actions';
import { useChecks } from '../../catalog/use-checks';
import { useDiff } from '../../catalog/use-diff';
import { useSiblings } from '../../catalog/use-siblings';
import { DiffSummary } from '../../diffs/diff-summary';
import { useAcknowledgement, useAcknowledgementOf } from '../../findings/use-acknowledgement';
import { RemovalEffects, RemovalRequests } from '../../removals/removal-effects';
import { useRemovalPlan } from '../../removals/use-removals';
import { Notice, notifyDone, packageLabel, QueryState, revisionTitle } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { RemarkInput } from '../../ui/remark-input';
import {
  consequenceOf,
  foreignSteps,
  removalOf,
  removalSteps,
  requestConsequenceOf,
  requestSteps,
  type Step,
  steps,
} from './steps';
import { useLeave } from './use-leave';

interface StepDialogProps {
  readonly step: Step;
  readonly state: RevisionState;
  readonly onSeen: (version: string) => void;
  readonly onClose: () => unknown;
}

export function StepDialog({ step, state, onSeen, onClose }: StepDialogProps): ReactNode {
  // The step applies to what its user saw on opening the dialog. The server refuses it on any later version.
  const [revision] = useState(state.revision);
  const version = step === 'approve' ? state.seenVersion : revision.version;
  const [message, setMessage] = useState('');
  const repository = useQuery(apiQuery('GET /repositories/:name', { params: { name: revision.repository } })).data;
  const isForeign = !!revision.pullRequest?.foreign;
  const isRequested = isForeign || repository?.publish === 'pull-request';
  const special = isForeign
    ? foreignSteps
    : revision.onBranch
      ? removalSteps
      : isRequested && repository?.host
        ? requestSteps
        : {};
  const { question, submit, done, needsReason } = special[step] ?? steps[step];
  const navigate = useNavigate();
  const titleOf = revision.onBranch ? packageLabel : revisionTitle;
  const isRemoval = revision.onBranch && step === 'approve-deletion';
  const plan = useRemovalPlan(isRemoval ? [revision] : []);
  const siblings = useSiblings(revision);
  const leave = useLeave(revision);
  const take = useApiMutation(`POST /revisions/:id/${step}`, (after) => {
    const waits = after.pullRequest?.approvedBy;
    notifyDone(waits ? `Approved ${titleOf(after)}. It waits for its pull request.` : `${done} ${titleOf(after)}.`);
    onSeen(after.version);
    if (step === 'edit') return navigate({ to: '/revisions/$id/files', params: after, search: {} });
    return step === 'approve-deletion' && !waits ? leave() : onClose();
  });
  const blocker = take.isPending ? undefined : blockerOf(step, state);
  const diff = useDiff(revision.id);
  const diffLags = step === 'approve' && !diff.error && diff.data?.version !== version;
  // Where the checks cannot be read, the server's refusal names the risks.
  const checks = useChecks(state.revision);
  const ofChange = useAcknowledgement(step !== 'approve' || checks.error ? [] : state.checks && checks.data?.risks);
  const ofDeletion = useAcknowledgementOf(step === 'approve-deletion' ? [revision] : [], { deletion: true });
  const risks = step === 'approve' ? ofChange : ofDeletion;
  const body = {
    version,
    message: message.trim() || undefined,
    ...(risks.acknowledge && { acknowledge: risks.acknowledge }),
  };
  const lacksReason = needsReason && !body.message;
  const onHost = isRequested && requestConsequenceOf(step, state.revision, !!repository?.host);
  // It can be approved from any tab, so what was waived is said here too.
  const excused =
    state.checks?.flatMap(({ name, passed, details }) => (passed && name !== 'risks' ? details : [])) ?? [];
  return (
    <FormDialog
      title={`${question} ${titleOf(revision)}?`}
      submitLabel={submit}
      danger={actionWords[step].danger}
      disabledReason={
        blocker ??
        (diffLags || (isRemoval && !plan.data)
          ? 'The changes are still loading.'
          : risks.reason || (lacksReason && 'Give a reason first.'))
      }
      mutation={take}
      onSubmit={() => take.mutate({ params: { id: revision.id }, body })}
      onClose={onClose}
    >
      {siblings && !isRemoval && !(isForeign && step !== 'edit') && !(isRequested && step === 'approve') && (
        <Text>{consequenceOf(step, state.revision, siblings)}</Text>
      )}
      {isRemoval && (
        <QueryState query={plan}>
          {({ items }) => (
            <>
              <Text>{removalOf(items[0]?.variant)}</Text>
              <RemovalRequests removals={items} />
              <RemovalEffects removals={items} />
            </>
          )}
        </QueryState>
      )}
      {onHost && <Text>{onHost}</Text>}
      {(step === 'propose' || step === 'approve') && <DiffSummary id={revision.id} />}
      {(step === 'propose' || step === 'approve') && revision.plain && (
        <Text>{state.checks?.find(({ name }) => name === 'targets')?.summary}.</Text>
      )}
      {(step === 'approve' || step === 'approve-deletion') && excused.length > 0 && (
        <Notice tone="warn" title="Passed with exceptions.">
          {excused.join('\n')}
        </Notice>
      )}
      {risks.checklist}
      {step !== 'edit' && (
        <RemarkInput
          label={needsReason ? 'Reason' : 'Note (optional)'}
          rows={3}
          value={message}
          onChange={setMessage}
        />
      )}
      {blocker && !take.error && <Notice tone="warn">{blocker}</Notice>}
    </FormDialog>
  );
}
