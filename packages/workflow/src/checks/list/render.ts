import { isError } from '@veranda/krm';
import { countOf } from '../../basics/words';
import { type Check, type CheckOutcome, waivedBy } from './check';

export const renderCheck: Check = {
  name: 'render',
  holdsBack: 'proposing',
  needsKptfile: true,
  fault: { kind: 'failing', reason: 'RenderFailed' },
  async run({ render }): Promise<CheckOutcome> {
    const { status, problems, waivers } = await render();
    const clean =
      waivers.length > 0 ? `Renders, with ${countOf(waivers.length, 'function')} waived` : 'Renders cleanly';
    return {
      summary: { clean, failed: 'The render fails', incomplete: 'The render is incomplete' }[status],
      findings: problems.filter(isError),
      notes: waivers.map((waiver) => `${waiver.function} did not run. ${waivedBy(waiver)}`),
    };
  },
};
