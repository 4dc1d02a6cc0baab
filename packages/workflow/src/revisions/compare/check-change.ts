import type { Compute } from '@veranda/krm';
import { deployedBy, type Risk, risksOf } from '@veranda/policy';
import type { TargetChange } from '@veranda/targets';
import { policyFindings } from '../../checks/policies/findings';
import type { PolicySet } from '../../checks/policies/policies';
import { faultsOfTargets, toldOnce } from '../../checks/validation/target-findings';
import type { Finding } from '../../checks/validation/validation';
import { Secrets } from '../../secrets/secrets';
import type { States } from '../../targets/revision-impact';
import { secretsOfChanges } from './impact-groups';

/** By paths from the git root, and with no secret value. */
export interface ChangeReport {
  /** How many it changes. */
  readonly targets: number;
  readonly findings: readonly Finding[];
  readonly risks: readonly Risk[];
}

/** The checks of built output, for a change that is no revision, and so has no waivers. */
export async function checkChange(
  compute: Compute,
  states: States,
  changes: readonly TargetChange[],
  sets: readonly PolicySet[],
): Promise<ChangeReport> {
  const deployed = await deployedBy(states, changes);
  const found = [
    ...(await faultsOfTargets({ compute }, states, changes)),
    ...(await policyFindings(compute, sets, deployed)),
  ];
  const secrets = new Secrets(await secretsOfChanges(compute, states, changes));
  const masked = <T extends { message: string }>(it: T): T => ({ ...it, message: secrets.message(it.message) });
  return {
    targets: changes.length,
    findings: toldOnce(found, [], '').map(({ waiverName: _name, ...finding }) => masked(finding)),
    risks: (await risksOf(compute, deployed)).map(masked),
  };
}
