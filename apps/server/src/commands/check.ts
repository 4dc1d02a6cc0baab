import { computeHere, isError } from '@veranda/krm';
import { type ChangeReport, checkChange } from '@veranda/workflow';
import { type CheckoutChange, withChange } from '../building/change';
import type { CheckoutFlags } from '../building/checkout';
import { PolicyFolder } from '../building/policy-folder';
import { reportAsMarkdown, reportAsText } from './check-text';
import { reportAsSarif } from './sarif';

export interface CheckFlags extends CheckoutFlags {
  readonly policies?: string;
  readonly json?: boolean;
  readonly markdown?: boolean;
  readonly sarif?: boolean;
}

export const NO_CHANGE: ChangeReport = { targets: 0, findings: [], risks: [] };

/** `veranda check`. Gives the exit code. */
export function runCheck(base: string, head: string | undefined, flags: CheckFlags): Promise<number> {
  const folder = flags.policies === undefined ? undefined : new PolicyFolder(flags.policies);
  return withChange(base, head, flags, async (change) => {
    const report = await reportOn(change, folder);
    const passed = isPassed(report);
    const data = flags.sarif ? reportAsSarif(report) : flags.json && { passed, ...report };
    process.stdout.write(
      data ? `${JSON.stringify(data, null, 2)}\n` : flags.markdown ? reportAsMarkdown(report) : reportAsText(report),
    );
    return Number(!passed);
  });
}

export async function reportOn(
  { checkout, states, changes }: CheckoutChange,
  policies: PolicyFolder | undefined,
): Promise<ChangeReport> {
  // Only a kpt package can be a blueprint.
  const isDeployed = changes.some(({ target }) => target.kind !== 'kpt');
  const sets = (await policies?.setsFor(checkout, isDeployed)) ?? [];
  return states ? checkChange(computeHere, states, changes, sets) : NO_CHANGE;
}

export function isPassed({ findings }: ChangeReport): boolean {
  return !findings.some(isError);
}
