import { type Compute, computeHere } from '@veranda/krm';
import { resumeOptimiser } from '../optimiser';
import { payloadOf } from '../rendering/payload';

/** In characters given to tasks, and in files of a repository. */
const WORTH_OPTIMISING = { characters: 3_000_000, files: 20_000 };

let characters = 0;

export function expectFiles(count: number): void {
  if (count > WORTH_OPTIMISING.files) resumeOptimiser();
}

/** `computeHere`, which ends the optimiser's pause once the work proves large. */
export const computeInCommand: Compute = (task, ...args) => {
  if (characters <= WORTH_OPTIMISING.characters) characters += payloadOf(args).size;
  if (characters > WORTH_OPTIMISING.characters) resumeOptimiser();
  return computeHere(task, ...args);
};
