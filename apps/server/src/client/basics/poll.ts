import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import type { WaitFlags } from './command';
import { Progress } from './progress';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
/** The server resumes its work after a restart, so waiting for that work outlasts one. */
const OUTAGE_MS = 120_000;

interface Watch<State> {
  read(signal?: AbortSignal): Promise<State>;
  hasEnded(state: State): boolean;
  show(progress: Progress, state: State): void;
  /** The command that goes on waiting. */
  readonly again: string;
}

/** Reads until it has ended. Giving up leaves the work running. */
export async function poll<State>(watch: Watch<State>, { timeout }: WaitFlags): Promise<State> {
  // Even with no time at all, it looks once.
  const signal =
    timeout === undefined ? undefined : AbortSignal.timeout(Math.min(Math.max(timeout, 1) * 1000, 2 ** 31 - 1));
  const progress = new Progress();
  let answeredAt = Date.now();
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      try {
        const state = await watch.read(signal);
        if (watch.hasEnded(state)) return state;
        answeredAt = Date.now();
        watch.show(progress, state);
      } catch (error) {
        if (!isOutage(error) || Date.now() - answeredAt > OUTAGE_MS) throw error;
        progress.show('The server does not answer. Trying again…');
      }
      await sleep(pause, undefined, { signal });
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
    throw new VerandaError(
      'pending',
      'timeout',
      `It has not ended after ${timeout} s, and goes on. See \`${watch.again}\`.`,
    );
  } finally {
    progress.end();
  }
}

function isOutage(error: unknown): boolean {
  return error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.document.status);
}
