import { type Files, isError } from '@veranda/krm';
import { deployedBy } from '@veranda/policy';
import { countOf } from '../../basics/words';
import { READS_ALL } from '../../catalog/reader';
import { withoutMergeRecord } from '../../files/plain-files';
import { NOT_JUDGED, POLICY, policiesFor } from '../policies/findings';
import { policyFindingsAtOrigins } from '../policies/package-findings';
import type { Finding } from '../validation/validation';
import { type Check, type CheckFinding, type CheckOutcome, type CheckSubject, errorAt, underCheck } from './check';

/** It applies only where a policy holds. */
export const policiesCheck: Check = {
  name: 'policies',
  holdsBack: 'proposing',
  fault: { kind: 'policy', reason: 'PolicyDenied' },
  judgesDeletions: true,
  async run(subject): Promise<CheckOutcome | undefined> {
    const sets = await policiesFor(subject.deps, subject.revision);
    if (sets.length === 0) return undefined;
    const { found, hidden } = await judge(subject);
    // An admin can fix the control repository at once. A cluster that is away must not stop all work, and guards itself.
    const gaps = sets.flatMap(({ cluster, gaps }) =>
      gaps.map((message): CheckFinding => ({ code: NOT_JUDGED, severity: cluster ? 'warning' : 'error', message })),
    );

    const count = new Set(sets.flatMap(({ policies }) => policies.map(({ name }) => name))).size;
    const denied = found.filter(isError).length + hidden.length;
    const unplaced = [...hidden, ...gaps];
    const summary =
      denied > 0
        ? `It has ${countOf(denied, 'violation')} that a policy denies`
        : [...gaps, ...found].some(({ code }) => code === NOT_JUDGED)
          ? 'Policies could not judge all of it'
          : found.length > 0
            ? `No policy denies it, with ${countOf(found.length, 'warning')}`
            : `It passes ${count === 1 ? '1 policy' : `${count} policies`}`;
    return {
      summary: unplaced[0] ? `${summary}. ${unplaced[0].message.replace(/\.$/, '')}` : summary,
      findings: [...unplaced, ...found],
      sharedCause: '',
    };
  },
};

/** The verdict is the same whoever asks. Of what they may not read, they learn only which policy denies it. */
async function judge(subject: CheckSubject): Promise<{ found: Finding[]; hidden: CheckFinding[] }> {
  const { deps, revision, isQuick } = subject;
  if (deps.reader.readsAll) return { found: await findingsOf(subject), hidden: [] };
  const all = await findingsOf(underCheck({ ...deps, reader: READS_ALL }, revision, { isQuick }));
  const found = all.length > 0 ? await findingsOf(subject) : [];
  const shown = new Set(found.map(({ waiverName }) => waiverName));
  const hidden = all
    .filter((finding) => isError(finding) && !shown.has(finding.waiverName))
    .map(({ policy }) =>
      errorAt(
        POLICY,
        `It breaks the policy ${policy} in what it builds from another repository. Ask someone who may read that.`,
      ),
    );
  return { found, hidden };
}

function findingsOf({ deps, revision, isQuick, deployed, impact }: CheckSubject): Promise<Finding[]> {
  const files = (): Promise<Files> => revision.files().then(withoutMergeRecord);
  return policyFindingsAtOrigins(deps, revision, files, async () => {
    const targets = await deployed();
    // A package's Flux or Argo CD object may name a folder or a source elsewhere in the repository.
    const needsMore = targets.some(({ isDeclared, after }) => isDeclared && after.isPartial);
    if (!needsMore || isQuick || revision.isPublished) return targets;
    const { states, changes } = await impact();
    return deployedBy(states, changes);
  });
}
