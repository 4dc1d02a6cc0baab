import { type Check, type CheckOutcome, errorAt } from './check';

/** It applies only if git brought a commit into the draft that was then purged from the branch. */
export const purgedCheck: Check = {
  name: 'purged',
  holdsBack: 'proposing',
  async run({ revision: { repository, stored } }): Promise<CheckOutcome | undefined> {
    const fault = await repository.store.purgeFault?.(stored);
    return fault ? { summary: 'The branch was rewritten under it', findings: [errorAt('purged', fault)] } : undefined;
  },
};
