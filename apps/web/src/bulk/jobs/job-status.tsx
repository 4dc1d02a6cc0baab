import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AnswerOf, JobSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery, useApiMutation } from '../../api/queries';
import { ActionButton, notifyError, type Tone } from '../../ui';
import { Meter } from '../meter';

/** A server that dies sends no event, so its job is seen to be interrupted only by asking. */
const ASK_EVERY_MS = 10_000;

export function useJobs(): UseQueryResult<AnswerOf<'GET /jobs'>> {
  return useQuery({
    ...apiQuery('GET /jobs', {}),
    refetchInterval: ({ state }) => (state.data?.items.some(isActive) ? ASK_EVERY_MS : false),
  });
}

export function isActive({ state }: JobSummary): boolean {
  return state === 'running' || state === 'cancelling';
}

export function useIsRunning(action: JobSummary['action']): boolean {
  return useJobs().data?.items.some((job) => isActive(job) && job.action === action) ?? false;
}

export function standingOf({ state, failed }: JobSummary): { words: string; tone: Tone } {
  if (state === 'finished') return failed > 0 ? { words: 'Failed', tone: 'bad' } : { words: 'Done', tone: 'good' };
  const standings = {
    running: { words: 'Running', tone: 'accent' },
    cancelling: { words: 'Cancelling', tone: 'neutral' },
    cancelled: { words: 'Cancelled', tone: 'neutral' },
    interrupted: { words: 'Interrupted', tone: 'warn' },
  } as const;
  return standings[state];
}

export function progressOf({ done, failed, total }: JobSummary): string {
  const failures = failed > 0 ? `, ${failed.toLocaleString('en')} failed` : '';
  return `${done.toLocaleString('en')} of ${total.toLocaleString('en')} done${failures}`;
}

export function JobMeter({ job: { done, failed, total } }: { job: JobSummary }): ReactNode {
  return (
    <Meter
      parts={[
        ['good', done],
        ['bad', failed],
        ['neutral', total - done - failed],
      ]}
    />
  );
}

/** Cancels a job that runs, and runs what is left of one that does not. */
export function JobButton({ job }: { job: JobSummary }): ReactNode {
  const cancel = useApiMutation('POST /jobs/:id/cancel');
  const retry = useApiMutation('POST /jobs/:id/retry');
  const { id, state, total, done, failed } = job;
  const denied = useJobs().data?.items.find((it) => it.id === id)?.denied;
  const left = (total - done).toLocaleString('en');
  if (!isActive(job) && done === total) return null;
  const [action, words] = isActive(job)
    ? [cancel, 'Cancel']
    : [retry, done + failed === total ? `Retry ${left} failed` : `Run the other ${left}`];
  return (
    <ActionButton
      disabledReason={denied ?? (job.rollout && !isActive(job) && 'It is a step of a rollout. Continue that instead.')}
      variant="default"
      loading={action.isPending || state === 'cancelling'}
      onClick={() => action.mutate({ params: { id } }, { onError: notifyError })}
    >
      {words}
    </ActionButton>
  );
}
