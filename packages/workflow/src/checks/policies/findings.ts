import type { Compute } from '@veranda/krm';
import type { Deployed } from '@veranda/policy';
import type { ComputeDeps } from '../../basics/dependencies';
import type { Revision } from '../../catalog/revision';
import type { Waivers } from '../../records/waivers';
import { toldOnce } from '../validation/target-findings';
import type { Finding } from '../validation/validation';
import type { PolicyDeps, PolicySet } from './policies';
import { type PolicyViolation, violationsIn } from './violations';

export const POLICY = 'policy';
export const NOT_JUDGED = 'policy-not-judged';

/** By paths from the git root. Only what a change introduces or worsens is an error. */
export async function policyFindings(
  compute: Compute,
  sets: readonly PolicySet[],
  deployed: readonly Deployed[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (sets.every(({ policies }) => policies.length === 0)) return findings;
  for (const { name, before, after } of deployed) {
    if (after.text === undefined) {
      const [file = ''] = (await after.inputs()).keys();
      const message = 'No policy has judged it, since it cannot be built.';
      findings.push({ code: NOT_JUDGED, severity: 'warning', message, file, line: 1, overlay: name });
    }
    const violations = await Promise.all(sets.map((set) => violationsIn(compute, set, before, after)));
    // One text may be in the control repository and in every cluster.
    const distinct = new Map(
      violations
        .flat()
        .toReversed()
        .map((it) => [`${it.id} ${it.verdict}`, it]),
    );
    findings.push(...[...distinct.values()].toReversed().map((violation) => findingOf(violation, name)));
  }
  return findings;
}

/** As a revision shows them: by its own paths, and with its waivers. `deployed` is asked only if a policy holds. */
export async function policyFindingsOf(
  deps: PolicyDeps & ComputeDeps & { readonly waivers: Waivers },
  revision: Revision,
  deployed: () => Promise<readonly Deployed[]>,
): Promise<Finding[]> {
  const sets = revision.isPublished ? [] : await deps.policies.of(revision.repository.settings);
  if (sets.length === 0) return [];
  const findings = await policyFindings(deps.compute, sets, await deployed());
  return toldOnce(findings, await deps.waivers.applyingTo(revision.id), revision.folder);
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
    ...(blocks && { waiverName: `policy-${id}` }),
  };
}

function describeViolation({ policy, cluster, verdict, resource, field, message }: PolicyViolation): string {
  const name = `the policy ${policy}${cluster ? ` of ${cluster}` : ''}`;
  const verb = verdict === 'unknown' ? 'cannot be judged by' : 'breaks';
  return `${resource} ${verb} ${name}${field ? ` at \`${field}\`` : ''}: ${message.trim().replace(/(?<![.!?])$/, '.')}`;
}
