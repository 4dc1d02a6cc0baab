import { VerandaError } from '@veranda/krm';
import { differingPaths, type LocalCheckout } from '@veranda/store';
import { impactOf, reachOfUnbuilt, type TargetChange } from '@veranda/targets';
import type { States } from '@veranda/workflow';
import { type CheckoutFlags, inCheckout } from './checkout';
import { computeInCommand, expectFiles } from './workload';

export interface CheckoutChange {
  readonly checkout: LocalCheckout;
  /** Undefined if no file differs. */
  readonly states: States | undefined;
  readonly changes: readonly TargetChange[];
}

/** Runs work on what changes between two git revisions of the checkout here. Without `head`, that is the work tree. */
export function withChange<T>(
  base: string,
  head: string | undefined,
  flags: CheckoutFlags,
  work: (change: CheckoutChange) => Promise<T>,
): Promise<T> {
  return inCheckout('.', flags, async (checkout, indexOf) => {
    if (!checkout)
      throw new VerandaError('invalid', 'not-a-checkout', 'This folder is in no git checkout. Run the command in one.');
    const [was, now] = await Promise.all([
      checkout.at(base),
      head === undefined ? checkout.workTree() : checkout.at(head),
    ]);
    if (differingPaths(was, now).length === 0) return work({ checkout, states: undefined, changes: [] });
    expectFiles(now.size);
    // One after the other, so that no file is read twice.
    const states = { before: await indexOf(was), after: await indexOf(now) };
    const changes = await impactOf(computeInCommand, await reachOfUnbuilt(states.before, states.after));
    return work({ checkout, states, changes });
  });
}
