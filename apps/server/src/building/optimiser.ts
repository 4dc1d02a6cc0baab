import { setFlagsFromString } from 'node:v8';

/**
 * For work that is over in a second and spread over many functions. V8's optimiser, and marking for a full collection,
 * would then take the second core for as long as the work itself, and never pay it back.
 */
export function pauseOptimiser(): void {
  setFlagsFromString('--no-opt --no-incremental-marking');
}

export function resumeOptimiser(): void {
  setFlagsFromString('--opt');
}
