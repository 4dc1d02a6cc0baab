import { computeHere, VerandaError } from '@veranda/krm';
import { differingPaths } from '@veranda/store';
import { impactOf, reachOfUnbuilt } from '@veranda/targets';
import { describeImpact, impactAsMarkdown, impactAsText, impactedTargets } from '@veranda/workflow';
import { type CheckoutFlags, inCheckout } from '../building/checkout';

export interface DiffFlags extends CheckoutFlags {
  readonly json?: boolean;
  readonly markdown?: boolean;
}

/** `veranda diff`. Gives the exit code. */
export function runDiff(base: string, head: string | undefined, flags: DiffFlags): Promise<number> {
  return inCheckout('.', flags, async (checkout, indexOf) => {
    if (!checkout)
      throw new VerandaError('invalid', 'not-a-checkout', 'This folder is in no git checkout. Run the command in one.');
    const was = await checkout.at(base);
    const now = await (head === undefined ? checkout.workTree() : checkout.at(head));
    const isSame = differingPaths(was, now).length === 0;
    // One after the other, so that no file is read twice.
    const states = isSame ? undefined : { before: await indexOf(was), after: await indexOf(now) };
    const changes = states ? await impactOf(computeHere, await reachOfUnbuilt(states.before, states.after)) : [];
    const groups = states ? await describeImpact(computeHere, states, changes) : [];
    const json = (): string => `${JSON.stringify({ targets: impactedTargets(changes, groups) }, null, 2)}\n`;
    process.stdout.write(flags.json ? json() : flags.markdown ? impactAsMarkdown(groups) : impactAsText(groups));
    return Number(changes.length > 0);
  });
}
