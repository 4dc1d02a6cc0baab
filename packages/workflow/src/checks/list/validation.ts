import { isError } from '@veranda/krm';
import { countOf } from '../../basics/words';
import { validateRevision } from '../validation/validation';
import type { Check, CheckOutcome } from './check';

export const validationCheck: Check = {
  name: 'validation',
  holdsBack: 'proposing',
  needsKptfile: true,
  fault: { kind: 'failing', reason: 'InvalidOutput' },
  async run({ deps, revision, render }): Promise<CheckOutcome | undefined> {
    const validation = await validateRevision(deps, revision, { render: await render() });
    if (!validation) return undefined;
    const { findings, unbuilt } = validation;
    const errors = findings.filter(isError);
    const [first] = errors;
    if (first) {
      const built = `${first.file}:${first.line}: What this builds is invalid.`;
      const sharedCause = first.overlay === undefined ? undefined : built;
      return { summary: `The output has ${countOf(errors.length, 'error')}`, findings, sharedCause };
    }
    const remark = findings.length > 0 ? `has ${countOf(findings.length, 'warning')}` : 'is valid';
    return { summary: `${unbuilt.length === 0 ? 'The output' : 'What could be built'} ${remark}`, findings };
  },
};
