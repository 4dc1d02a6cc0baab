import { countOf } from '../../basics/words';
import { type Check, type CheckOutcome, errorAt } from './check';

const MOST_NAMED = 50;
const REMEDY =
  'Approving publishes the package alone. Set these changes aside on a branch of their own, or revert them with git.';

/** It applies only if someone pushed a commit to the draft's branch that reaches outside the package. */
export const outsideCheck: Check = {
  name: 'outside',
  holdsBack: 'proposing',
  async run({ revision: { repository, stored } }): Promise<CheckOutcome | undefined> {
    const files = await repository.store.outsideChanges(stored);
    if (files.length === 0) return undefined;
    const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
    return {
      summary: `Its commits change ${countOf(files.length, 'file')} outside the ${stored.foreign ? 'registered directory' : 'package'}`,
      findings: [errorAt('outside-package', `${files.slice(0, MOST_NAMED).join(', ')}${more}.`)],
      notes: [stored.foreign ? 'Veranda cannot judge those. Review and merge it on its git host.' : REMEDY],
    };
  },
};
