import { checkoutFaults } from '@veranda/krm';
import { countOf } from '../../basics/words';
import { type Check, type CheckOutcome, errorAt } from './check';

/** It applies only if the revision brings a name that would break checkouts, however that got into the draft. */
export const pathsCheck: Check = {
  name: 'paths',
  holdsBack: 'proposing',
  async run({ revision }): Promise<CheckOutcome | undefined> {
    const files = await revision.files();
    if (revision.isPublished || checkoutFaults(files).length === 0) return undefined;
    const findings = checkoutFaults(files, (await revision.baseline()).began).map(({ path, fault }) =>
      errorAt('bad-path', `${JSON.stringify(path)} ${fault}.`),
    );
    return findings[0] && { summary: `A checkout cannot hold ${countOf(findings.length, 'file')}`, findings };
  },
};
