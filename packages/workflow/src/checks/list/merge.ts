import { countOf } from '../../basics/words';
import { noticesIn } from '../../merging/merge-notices';
import type { Check, CheckOutcome } from './check';

/** It never fails. Most merges happen where nobody watches, so the reviewer is the first to see what they noticed. */
export const mergeCheck: Check = {
  name: 'merge',
  holdsBack: 'approving',
  async run({ revision }): Promise<CheckOutcome | undefined> {
    const notes = revision.isPublished ? [] : noticesIn(await revision.history());
    return notes.length > 0
      ? { summary: `Merged, with ${countOf(notes.length, 'notice')}`, findings: [], notes }
      : undefined;
  },
};
