import { countOf } from '../../basics/words';
import type { Check, CheckOutcome } from './check';

export const conflictsCheck: Check = {
  name: 'conflicts',
  holdsBack: 'proposing',
  fault: { kind: 'conflicts', reason: 'OpenConflicts' },
  async run({ conflicts }): Promise<CheckOutcome> {
    const findings = await conflicts();
    return { summary: findings.length > 0 ? countOf(findings.length, 'open conflict') : 'No open conflicts', findings };
  },
};
