import { setFlagsFromString } from 'node:v8';
import { type Compute, computeHere } from '@veranda/krm';
import { payloadOf } from '../rendering/payload';

/** In characters given to tasks, and in files of a repository. */
const WORTH_OPTIMISING = { characters: 3_000_000, files: 20_000 };

/** While the optimiser is paused, how many more characters it takes to start it again. */
let left: number | undefined;

/**
 * For a command that is mostly over in a second, and spread over many functions. V8's optimiser, and marking for a full
 * collection, would then take the second core for as long as the work itself, and never pay it back.
 */
export function pauseOptimiser(): void {
  left = WORTH_OPTIMISING.characters;
  setFlagsFromString('--no-opt --no-incremental-marking');
}

export function expectFiles(count: number): void {
  if (count > WORTH_OPTIMISING.files) resume();
}

/** `computeHere`, which ends the pause once the work proves large. */
export const computeInCommand: Compute = (task, ...args) => {
  if (left !== undefined) {
    left -= payloadOf(args).size;
    if (left < 0) resume();
  }
  return computeHere(task, ...args);
};

function resume(): void {
  if (left !== undefined) setFlagsFromString('--opt');
  left = undefined;
}
