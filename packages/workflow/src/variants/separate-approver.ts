import type { ControlRepository } from '@veranda/store';
import { type Check, type CheckOutcome, errorAt } from '../checks/list/check';
import { workspaceNumber } from '../files/ownership';
import type { Accounts } from '../records/accounts';
import { authorsIn } from '../records/authors';
import type { VariantSource } from './desired/variant-source';
import { RECONCILER } from './reconcile/next-change';

const refusal = (summary: string): CheckOutcome => ({ summary, findings: [errorAt('own-change', '')] });

/** The optional rule that nobody approves a change that they had a hand in. */
export function separateApproverCheck(records: ControlRepository, accounts: Accounts, variants: VariantSource): Check {
  return {
    name: 'approver',
    holdsBack: 'approving',
    async run({ revision, approver }): Promise<CheckOutcome | undefined> {
      const { repository, stored } = revision;
      if (!approver || stored.lifecycle !== 'Proposed') return undefined;
      // Another replica may just have recorded a step.
      if (!repository.traits.keepsHistory) await records.refresh().then(() => repository.requireLatest());
      const authors = authorsIn(await revision.history());
      const isApprover = await accounts.matcherFor(approver);
      if (authors.some(isApprover)) return refusal('You wrote or proposed this, so someone else must approve it');
      const isOfVariant =
        workspaceNumber(stored.workspace) > 0 || authors.some(({ email }) => email === RECONCILER.email);
      if (isOfVariant && (await variants.authorsOf(revision)).some(isApprover))
        return refusal('Your change to its variant, set or source caused this, so someone else must approve it');
      return { summary: 'You had no hand in this change', findings: [] };
    },
  };
}
