import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { JobRecord } from './job-record';

export type Claim = NonNullable<JobRecord['claim']>;

/** How often a run writes its progress, and so renews its claim. */
export const CHECKPOINT_MS = 10_000;
const LAPSES_AFTER_MS = 6 * CHECKPOINT_MS;

/** Tells this process from an earlier one with the same id, as in a container that was restarted. */
const INCARNATION = randomUUID();

export function newClaim(): Claim {
  return { run: `${INCARNATION}/${randomUUID()}`, host: hostname(), pid: process.pid, at: Date.now() };
}

/** Whether someone is still at work. A wrong no is safe: a run stops once it finds that its claim was taken. */
export function isHeld(claim: Claim | null): boolean {
  if (!claim || Date.now() - claim.at > LAPSES_AFTER_MS) return false;
  if (claim.host !== hostname()) return true;
  return claim.pid === process.pid ? claim.run.startsWith(INCARNATION) : isAlive(claim.pid);
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
