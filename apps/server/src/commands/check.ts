import { computeHere, isError } from '@veranda/krm';
import { type ChangeReport, checkChange } from '@veranda/workflow';
import { withChange } from '../building/change';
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

const NO_CHANGE: ChangeReport = { targets: 0, findings: [], risks: [] };

/** `veranda check`. Gives the exit code. */
export function runCheck(base: string, head: string | undefined, flags: CheckFlags): Promise<number> {
  const folder = flags.policies === undefined ? undefined : new PolicyFolder(flags.policies);
  return withChange(base, head, flags, async ({ checkout, states, changes }) => {
    const sets = (await folder?.setsFor(checkout)) ?? [];
    const report = states ? await checkChange(computeHere, states, changes, sets) : NO_CHANGE;
    const passed = !report.findings.some(isError);
    const data = flags.sarif ? reportAsSarif(report) : flags.json && { passed, ...report };
    process.stdout.write(
      data ? `${JSON.stringify(data, null, 2)}\n` : flags.markdown ? reportAsMarkdown(report) : reportAsText(report),
    );
    return Number(!passed);
  });
}
