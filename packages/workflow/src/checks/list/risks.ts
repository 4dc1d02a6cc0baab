import { isInside, isTooLarge, relativeTo } from '@veranda/krm';
import { type Deployed, type Risk, type RiskContext, risksOf } from '@veranda/policy';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
import { deployedByDeletion, isDeployed } from '../output/deployed';
import { risksOfMovedBases } from './bases';
import type { Check, CheckDeps, CheckOutcome, CheckSubject, RevisionRisk } from './check';

/** It never fails, since a risk may be just what is meant. Approving asks that each is acknowledged. */
export const risksCheck: Check = {
  name: 'risks',
  holdsBack: 'approving',
  async run(subject): Promise<CheckOutcome | undefined> {
    if (subject.revision.isPublished) return undefined;
    const risks = await risksOfRevision(subject);
    const findings = risks.map(({ code, message, effect, file, line }) => ({
      code,
      severity: 'warning' as const,
      message: `${message} ${effect}`,
      file,
      line,
    }));
    return risks[0] && { summary: summaryOf(risks), findings, risks };
  },
};

export async function risksOfRevision(subject: CheckSubject): Promise<RevisionRisk[]> {
  const { deps, revision, deployed } = subject;
  return risksAmong(deps, revision, await deployed(), await risksOfMovedBases(subject));
}

/** A package that is too large to build must still be removable. */
export async function risksOfDeletion(deps: CheckDeps, revision: Revision): Promise<RevisionRisk[]> {
  try {
    return await risksAmong(deps, revision, await deployedByDeletion(deps, revision));
  } catch (error) {
    if (isTooLarge(error)) return [];
    throw error;
  }
}

async function risksAmong(
  deps: CheckDeps,
  revision: Revision,
  deployed: readonly Deployed[],
  more: readonly Risk[] = [],
): Promise<RevisionRisk[]> {
  const risks = [...(await risksOf(deps.compute, deployed, riskContextOf(deps))), ...more];
  const needsAcknowledgement = risks.length > 0 && (await isDeployed(deps, revision));
  return risks.map(({ file, ...risk }) => ({
    ...risk,
    file: isInside(file, revision.folder) ? relativeTo(file, revision.folder) : `/${file}`,
    needsAcknowledgement,
  }));
}

export function riskContextOf({ schemas: clusters }: Pick<CheckDeps, 'schemas'>): RiskContext {
  return {
    kubernetesVersions: clusters.kubernetesVersions,
    schemaOf: clusters.isEmpty ? undefined : (name) => clusters.schemaOf(name),
  };
}

function summaryOf(risks: readonly RevisionRisk[]): string {
  const count = countOf(risks.length, 'risk');
  return risks[0]?.needsAcknowledgement
    ? `${count} for the approver to acknowledge`
    : `${count} for those who deploy it`;
}
