import { groupBy } from '@veranda/krm';
import { blocks, faultsIn, type GitOpsReport, gitOpsReport, TOOLS, type ToolFault } from '../gitops/findings';
import type { Tool } from '../gitops/tools/tool';
import type { Finding } from '../validation/validation';
import { type Check, type CheckOutcome, waivedBy } from './check';

const list = new Intl.ListFormat('en-GB');

/** Whether GitOps tools would deploy what Manifests shows. It applies only in a deployment repository. */
export const gitOpsCheck: Check = {
  name: 'gitops',
  holdsBack: 'proposing',
  needsKptfile: true,
  fault: { kind: 'build', reason: 'NotDeployable' },
  async run({ deps, revision, isQuick }): Promise<CheckOutcome | undefined> {
    if (!revision.repository.settings.deployment) return undefined;
    // The report reads what is published too.
    if (isQuick && (await faultsIn(deps, await revision.storedFiles())).length === 0) return undefined;
    const report = await gitOpsReport(deps, revision);
    return report && outcomeOf(report);
  },
};

function outcomeOf({ findings, fixed, overlays }: GitOpsReport): CheckOutcome {
  const blocking = findings.filter(blocks);
  const accepted = findings.filter((finding) => !finding.isNew && !finding.waiver);
  const waivers = new Map(findings.flatMap(({ tool, waiver }) => (waiver ? [[tool, waiver] as const] : [])));
  const agreeing = TOOLS.filter((tool) => !findings.some((finding) => finding.tool === tool));
  const from =
    overlays.length > 0 ? `, from ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(overlays)}` : '';
  const summary =
    blocking.length > 0 || agreeing.length === 0
      ? `${namesOf(blocking.length > 0 ? blocking : findings)} would not deploy what Manifests shows`
      : `${namesOf(agreeing.map((tool) => ({ tool })))} would deploy what Manifests shows${from}`;
  // That local config leaves the cluster needs no approver's attention. That other resources come or go does.
  const notable = fixed
    .filter(({ code }) => code !== 'local-config' && code !== 'no-resource')
    .map((fault) => ({ ...fault, remedy: 'This revision fixes that.' }));
  const as = (severity: Finding['severity'], faults: readonly ToolFault[], lead = ''): Finding[] =>
    describeFaults(faults).map((it) => ({ ...it, code: 'not-deployable', severity, message: lead + it.message }));
  return {
    summary,
    findings: [
      ...as('error', blocking),
      ...as('warning', accepted),
      ...as('warning', notable, 'As it is published now, '),
    ],
    notes: [...waivers].map(([{ name }, waiver]) => `${name} would not. ${waivedBy(waiver)}`),
  };
}

export interface DescribedFault {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

/** One message for each fault, whichever tools share it. */
export function describeFaults(faults: readonly ToolFault[]): DescribedFault[] {
  const groups = groupBy(faults, ({ file, line, effect, remedy }) => [file, line, effect, remedy].join('\n'));
  return [...groups.values()].flatMap((same) =>
    same.slice(0, 1).map(({ file, line, effect, remedy }) => ({
      file,
      line,
      message: `${namesOf(same)} would ${effect}. ${remedy}`,
    })),
  );
}

function namesOf(faults: readonly { readonly tool: Tool }[]): string {
  return list.format(TOOLS.filter((tool) => faults.some((fault) => fault.tool === tool)).map(({ name }) => name));
}
