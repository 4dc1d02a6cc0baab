import { describeImpact, impactAsMarkdown, impactAsText, impactedTargets } from '@veranda/workflow';
import { withChange } from '../building/change';
import type { CheckoutFlags } from '../building/checkout';
import { computeInCommand } from '../building/workload';
import { pauseOptimiser } from '../optimiser';

export interface DiffFlags extends CheckoutFlags {
  readonly json?: boolean;
  readonly markdown?: boolean;
}

/** `veranda diff`. Gives the exit code. */
export function runDiff(base: string, head: string | undefined, flags: DiffFlags): Promise<number> {
  pauseOptimiser();
  return withChange(base, head, flags, async ({ states, changes }) => {
    const groups = states ? await describeImpact(computeInCommand, states, changes) : [];
    const json = (): string => `${JSON.stringify({ targets: impactedTargets(changes, groups) }, null, 2)}\n`;
    process.stdout.write(flags.json ? json() : flags.markdown ? impactAsMarkdown(groups) : impactAsText(groups));
    return Number(changes.length > 0);
  });
}
