import { isInside, VerandaError } from '@veranda/krm';
import { differingPaths, type LocalCheckout } from '@veranda/store';
import { impactOf, lineOf, reachOfUnbuilt, type Target, type TargetChange } from '@veranda/targets';
import type { States } from '@veranda/workflow';
import { type CheckoutFlags, inCheckout } from './checkout';
import { computeInCommand, expectFiles } from './workload';

export interface CheckoutChange {
  readonly checkout: LocalCheckout;
  /** Undefined if no file differs. */
  readonly states: States | undefined;
  readonly changes: readonly TargetChange[];
}

/**
 * Runs work on what changes between two git revisions, in the targets that read a file below this folder. Without
 * `head`, the second is the work tree.
 */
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
    const readsHere = (target: Target | undefined): boolean =>
      !!target && lineOf(target).some(({ inputs }) => inputs.some((path) => isInside(path, checkout.directory)));
    const reach = (await reachOfUnbuilt(states.before, states.after)).filter(
      ({ before, after }) => readsHere(before) || readsHere(after),
    );
    const changes = await impactOf(computeInCommand, reach);
    return work({ checkout, states, changes });
  });
}
