import { isInside, relativeTo } from '@veranda/krm';
import { type RiskContext, risksOf } from '@veranda/policy';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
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

export async function risksOfRevision({ deps, revision, deployed }: CheckSubject): Promise<RevisionRisk[]> {
  const risks = await risksOf(deps.compute, await deployed(), riskContextOf(deps));
  return risks.map(({ file, ...risk }) => ({
    ...risk,
    file: isInside(file, revision.folder) ? relativeTo(file, revision.folder) : `/${file}`,
    needsAcknowledgement: isDeployed(revision),
  }));
}

export function riskContextOf({ schemas: clusters }: Pick<CheckDeps, 'schemas'>): RiskContext {
  return {
    kubernetesVersions: clusters.kubernetesVersions,
    schemaOf: clusters.isEmpty ? undefined : (name) => clusters.schemaOf(name),
  };
}

/** A blueprint reaches no cluster by itself. Its risks come up again in each site that takes it. */
function isDeployed({ repository, isPlain, stored }: Revision): boolean {
  return repository.settings.deployment || isPlain || !!stored.foreign;
}

function summaryOf(risks: readonly RevisionRisk[]): string {
  const count = countOf(risks.length, 'risk');
  return risks[0]?.needsAcknowledgement
    ? `${count} for the approver to acknowledge`
    : `${count} for those who deploy it`;
}
