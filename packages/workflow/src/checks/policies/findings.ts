import { type Compute, groupBy, isInside, relativeTo } from '@veranda/krm';
import type { Deployed } from '@veranda/policy';
import { digestOf } from '@veranda/store';
import { staysInCluster } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import type { Waivers } from '../../records/waivers';
import type { TargetDeps } from '../../targets/indexes';
import { isDeployed } from '../output/deployed';
import { toldOnce } from '../validation/target-findings';
import type { Finding } from '../validation/validation';
import { asDeployed, type PolicyDeps, type PolicySet } from './policies';
import { type PolicyViolation, violationsIn } from './violations';

export const POLICY = 'policy';
export const NOT_JUDGED = 'policy-not-judged';

/** By paths from the git root. Only what a change introduces or worsens is an error. */
export async function policyFindings(
  compute: Compute,
  sets: readonly PolicySet[],
  deployed: readonly Deployed[],
  home?: Revision,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (sets.every(({ policies }) => policies.length === 0)) return findings;
  for (const { name, path, before, after } of withoutMoves(deployed)) {
    if (after.text === undefined) {
      const inputs = [...(await after.inputs()).keys()];
      const file = inputs.find((it) => isInside(it, path)) ?? inputs[0] ?? '';
      const message = 'No policy has judged it, since it cannot be built.';
      findings.push({ code: NOT_JUDGED, severity: 'warning', message, file, line: 1, overlay: name });
    }
    const violations = await Promise.all(sets.map((set) => violationsIn(compute, set, before, after, home)));
    // One text may be in the control repository and in every cluster.
    const alike = groupBy(violations.flat(), (it) => [it.id, it.verdict, it.isNew, it.file, it.line].join('\n'));
    for (const [first] of alike.values()) if (first) findings.push(findingOf(first, name));
  }
  return findings;
}

/** A folder that is only renamed brings nothing new to its cluster, and takes nothing away. */
function withoutMoves(deployed: readonly Deployed[]): Deployed[] {
  const removed = groupBy(deployed, ({ before, after }) => (after.text === '' && before.text) || undefined);
  const moved = new Set<Deployed>();
  for (const to of deployed.filter(({ before }) => before.text === '')) {
    const from = removed
      .get(to.after.text ?? '')
      ?.find((it) => !moved.has(it) && it.placement && to.placement && staysInCluster(it.placement, to.placement));
    if (from) moved.add(from).add(to);
  }
  return deployed.filter((it) => !moved.has(it));
}

/** Those that hold for a revision, if it or its deletion is yet to be decided. */
export async function policiesFor(deps: PolicyDeps & TargetDeps, revision: Revision): Promise<PolicySet[]> {
  if (revision.stored.lifecycle === 'Published') return [];
  const { settings, plain } = revision.repository;
  const all = await deps.policies.of(asDeployed(settings));
  if (all.length === 0 || settings.deployment || revision.isPlain) return all;
  return plain && (await isDeployed(deps, revision)) ? all : deps.policies.of(settings);
}

/** As a revision shows them: by its own paths, and with its waivers. `deployed` is asked only if a policy holds. */
export async function policyFindingsOf(
  deps: PolicyDeps & TargetDeps & { readonly waivers: Waivers },
  revision: Revision,
  deployed: () => Promise<readonly Deployed[]>,
): Promise<Finding[]> {
  const sets = await policiesFor(deps, revision);
  if (sets.length === 0) return [];
  const findings = await policyFindings(deps.compute, sets, await deployed(), revision);
  const waivable = findings.map((it) => withWaiverName(it, revision.folder));
  return toldOnce(waivable, await deps.waivers.applyingTo(revision.id), revision.folder);
}

/** The name includes the file, or a waiver for one overlay's tag would cover the same tag in every other. */
function withWaiverName(finding: Finding, folder: string): Finding {
  const { waiverName, file } = finding;
  const own = isInside(file, folder) ? relativeTo(file, folder) : file;
  return waiverName ? { ...finding, waiverName: `policy-${digestOf([waiverName, own])}` } : finding;
}

function findingOf(violation: PolicyViolation, overlay: string): Finding {
  const { verdict, isNew, id, policy, file, line } = violation;
  const blocks = verdict === 'deny' && isNew;
  const excuse = verdict === 'deny' && !isNew ? ' It is already published, so it blocks nothing.' : '';
  return {
    code: verdict === 'unknown' ? NOT_JUDGED : POLICY,
    severity: blocks ? 'error' : 'warning',
    message: describeViolation(violation) + excuse,
    file,
    line,
    overlay,
    policy,
    ...(blocks && { waiverName: id }),
  };
}

function describeViolation({ policy, cluster, verdict, resource, field, message }: PolicyViolation): string {
  const name = `the policy ${policy}${cluster ? ` of ${cluster}` : ''}`;
  const verb = verdict === 'unknown' ? 'cannot be judged by' : 'breaks';
  return `${resource} ${verb} ${name}${field ? ` at \`${field}\`` : ''}: ${message.trim().replace(/(?<![.!?])$/, '.')}`;
}
