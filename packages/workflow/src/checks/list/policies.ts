import { isError } from '@veranda/krm';
import { countOf } from '../../basics/words';
import { withoutMergeRecord } from '../../files/plain-files';
import { NOT_JUDGED } from '../policies/findings';
import { policyFindingsAtOrigins } from '../policies/package-findings';
import type { Check, CheckFinding, CheckOutcome } from './check';

/** It applies only where a policy holds. */
export const policiesCheck: Check = {
  name: 'policies',
  holdsBack: 'proposing',
  fault: { kind: 'policy', reason: 'PolicyDenied' },
  async run({ deps, revision, deployed }): Promise<CheckOutcome | undefined> {
    const sets = revision.isPublished ? [] : await deps.policies.of(revision.repository.settings);
    if (sets.length === 0) return undefined;
    const files = (): ReturnType<typeof revision.files> => revision.files().then(withoutMergeRecord);
    const found = await policyFindingsAtOrigins(deps, revision, files, deployed);
    // An admin can mend the control repository at once. A cluster that is away must not stop all work, and guards itself.
    const gaps = sets.flatMap(({ cluster, gaps }) =>
      gaps.map((message): CheckFinding => ({ code: NOT_JUDGED, severity: cluster ? 'warning' : 'error', message })),
    );

    const count = new Set(sets.flatMap(({ policies }) => policies.map(({ name }) => name))).size;
    const denied = found.filter(isError).length;
    const summary =
      denied > 0
        ? `It has ${countOf(denied, 'violation')} that a policy denies`
        : [...gaps, ...found].some(({ code }) => code === NOT_JUDGED)
          ? 'Policies could not judge all of it'
          : found.length > 0
            ? `No policy denies it, with ${countOf(found.length, 'warning')}`
            : `It passes ${count === 1 ? '1 policy' : `${count} policies`}`;
    return {
      summary: gaps[0] ? `${summary}. ${gaps[0].message.replace(/\.$/, '')}` : summary,
      findings: [...gaps, ...found],
      sharedCause: '',
    };
  },
};
