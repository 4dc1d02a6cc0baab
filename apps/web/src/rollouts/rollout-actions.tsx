import { Button, Text } from '@mantine/core';
import type { Rollout, RolloutSite } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../api/queries';
import { useAcknowledgementOf } from '../findings/use-acknowledgement';
import { ActionButton, countOf, notifyError, useShortcuts } from '../ui';
import { FormDialog } from '../ui/form-dialog';
import { isUnderWay } from './states';

type Decision = 'continue' | 'abort' | 'roll-back';

const VERBS = { continue: 'Continue', abort: 'Abort', 'roll-back': 'Roll back' };
const KEYS = { continue: 'shift+c', abort: 'shift+x', 'roll-back': 'shift+b' };

export function RolloutActions({ rollout }: { rollout: Rollout }): ReactNode {
  // A decision is about the rollout as it was when its dialog opened.
  const [asked, ask] = useState<{ decision: Decision; rollout: Rollout }>();
  const { id, refusals } = rollout;
  const pausing = useApiMutation('POST /rollouts/:id/pause');
  const pause = (): void => pausing.mutate({ params: { id } }, { onError: (error) => notifyError(error) });
  const offered: Decision[] = isUnderWay(rollout) ? ['abort', 'roll-back', 'continue'] : ['roll-back'];
  useShortcuts('Rollout', [
    { keys: 'shift+p', label: 'Pause', enabled: !refusals.pause, run: pause },
    ...offered.map((decision) => ({
      keys: KEYS[decision],
      label: VERBS[decision],
      enabled: !refusals[decision],
      run: () => ask({ decision, rollout }),
    })),
  ]);
  return (
    <>
      {isUnderWay(rollout) && (
        <ActionButton variant="default" disabledReason={refusals.pause} loading={pausing.isPending} onClick={pause}>
          Pause
        </ActionButton>
      )}
      {offered.map((decision) => (
        <ActionButton
          key={decision}
          variant={decision === 'continue' && !refusals.continue ? 'filled' : 'default'}
          disabledReason={refusals[decision]}
          onClick={() => ask({ decision, rollout })}
        >
          {VERBS[decision]}
        </ActionButton>
      ))}
      {asked && <DecisionDialog {...asked} onClose={() => ask(undefined)} />}
    </>
  );
}

function DecisionDialog(props: { decision: Decision; rollout: Rollout; onClose: () => void }): ReactNode {
  const { decision, rollout, onClose } = props;
  const { id, version } = rollout;
  const continuing = useApiMutation('POST /rollouts/:id/continue', onClose);
  const ending = useApiMutation(`POST /rollouts/:id/${decision === 'abort' ? 'abort' : 'roll-back'}`, onClose);
  const [isEnd, params] = [decision !== 'continue', { id }];
  return (
    <FormDialog
      title={`${VERBS[decision]} the rollout?`}
      submitLabel={VERBS[decision]}
      danger={isEnd}
      mutation={isEnd ? ending : continuing}
      onSubmit={() => (isEnd ? ending.mutate({ params }) : continuing.mutate({ params, body: { version } }))}
      onClose={onClose}
    >
      <Text>{consequenceOf(decision, rollout)}</Text>
    </FormDialog>
  );
}

function consequenceOf(decision: Decision, { state, stage, stages, problem }: Rollout): string {
  const published = countOf(
    stages.reduce((sum, it) => sum + it.published, 0),
    'site',
  );
  if (decision === 'abort')
    return `Nothing more is published. The change stays at ${published}, and the other proposals stay open.`;
  if (decision === 'roll-back')
    return `The change is undone at ${published}, and that is published at once. Later edits stay. An undo with a conflict or a risk is left for review.`;
  if (problem) return 'You become its approver, for the versions and the stages that this page shows.';
  if (state !== 'running')
    return `It goes on in the stage ${stage}, with a new soak and deadline. A site that still fails stops it again, unless you skip that site.`;
  const next = stages[stages.findIndex(({ name }) => name === stage) + 1];
  return next
    ? `This publishes the stage ${next.name}, with ${countOf(next.total, 'site')}.`
    : 'This ends the rollout.';
}

interface SitesProps {
  readonly rollout: Rollout;
  readonly sites: readonly RolloutSite[];
}

function nameOf(sites: readonly RolloutSite[]): string {
  return sites.length === 1 ? (sites[0]?.name ?? '') : countOf(sites.length, 'site');
}

export function SkipButton({ rollout: { id }, sites, label }: SitesProps & { label: string }): ReactNode {
  const [chosen, choose] = useState<readonly RolloutSite[]>();
  const skipping = useApiMutation('POST /rollouts/:id/skip', () => choose(undefined));
  return (
    <>
      <Button variant="default" size="compact-sm" onClick={() => choose(sites)}>
        {label}
      </Button>
      {chosen && (
        <FormDialog
          title={`Skip ${nameOf(chosen)}?`}
          submitLabel="Skip"
          mutation={skipping}
          onSubmit={() => skipping.mutate({ params: { id }, body: { sites: chosen.map((it) => it.id) } })}
          onClose={() => choose(undefined)}
        >
          <Text>
            {chosen.some(({ state }) => state === 'not-rolled-back')
              ? 'A skipped site is not rolled back. It keeps what it has now, and the roll back ends without it.'
              : 'A skipped site is not published, and its health does not count. If it has the change already, it keeps it.'}
          </Text>
        </FormDialog>
      )}
    </>
  );
}

/** For proposals that have changed since the approval. */
export function RenewButton({ rollout, sites }: SitesProps): ReactNode {
  const [asked, ask] = useState<SitesProps>();
  return (
    <>
      {sites.length > 0 && (
        <ActionButton
          size="compact-sm"
          variant="default"
          disabledReason={rollout.state === 'running' && 'Pause the rollout first.'}
          onClick={() => ask({ rollout, sites })}
        >
          Approve {countOf(sites.length, 'new version')}
        </ActionButton>
      )}
      {asked && <RenewDialog {...asked} onClose={() => ask(undefined)} />}
    </>
  );
}

function RenewDialog({ rollout: { id, version }, sites, onClose }: SitesProps & { onClose: () => void }): ReactNode {
  const revisions = sites.map((site) => ({ id: site.id, version: site.newVersion ?? site.version }));
  const { acknowledge, reason, checklist } = useAcknowledgementOf(revisions, {
    at: (count) => `at ${countOf(count, 'site')}`,
  });
  const renewing = useApiMutation('POST /rollouts/:id/continue', onClose);
  return (
    <FormDialog
      title={`Approve ${nameOf(sites)} again?`}
      submitLabel="Approve and continue"
      disabledReason={reason}
      mutation={renewing}
      onSubmit={() => renewing.mutate({ params: { id }, body: { version, revisions, acknowledge } })}
      onClose={onClose}
    >
      <Text>Review what they hold now first. You become the approver of all that the rollout has left to publish.</Text>
      {checklist}
    </FormDialog>
  );
}
