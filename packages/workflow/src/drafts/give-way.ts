import { setImmediate } from 'node:timers/promises';

let lastInLine: Promise<void> = Promise.resolve();

/**
 * Lets its callers go on one at a time, with requests answered in between. Hundreds of variants wait for one fetch or
 * push, and would otherwise all do their next step before the server heard anyone.
 */
export function giveWay(): Promise<void> {
  lastInLine = lastInLine.then(() => setImmediate());
  return lastInLine;
}
