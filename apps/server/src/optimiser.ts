import { setFlagsFromString } from 'node:v8';

/** In characters. A smaller merge is over before the optimiser pays back its time. */
export const MERGE_WORTH_OPTIMISING = 500_000;

let isPaused = false;

/**
 * For a command that is mostly over in a second, and spread over many functions. V8's optimiser, and marking for a full
 * collection, would then take the second core for as long as the work itself, and never pay it back.
 */
export function pauseOptimiser(): void {
  isPaused = true;
  setFlagsFromString('--no-opt --no-incremental-marking');
}

/** Without inlining, code is optimised sooner. */
export function resumeOptimiser({ inlines } = { inlines: true }): void {
  if (isPaused) setFlagsFromString(inlines ? '--opt' : '--opt --no-turbo-inlining');
  isPaused = false;
}
