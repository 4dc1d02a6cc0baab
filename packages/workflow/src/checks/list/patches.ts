import { VerandaError } from '@veranda/krm';
import { patchProblem } from '@veranda/targets';
import { countOf } from '../../basics/words';
import { type Check, type CheckOutcome, waivedBy } from './check';

/** It comes before the build, which a patch that does not apply fails too. */
export const patchesCheck: Check = {
  name: 'patches',
  holdsBack: 'proposing',
  fault: { kind: 'conflicts', reason: 'PatchConflicts' },
  async run({ inspection }): Promise<CheckOutcome | undefined> {
    const found = await inspection();
    if (!found || found instanceof VerandaError || found.patchCount === 0) return undefined;
    const { patches, notes } = found;
    const open = patches.filter(({ isOpen }) => isOpen).map(({ finding }) => patchProblem(finding, 'error'));
    const waived = patches.flatMap(({ finding, waiver }) =>
      waiver
        ? {
            ...patchProblem(finding, 'warning'),
            waiverName: waiver.function,
            message: `${finding.summary}. ${waivedBy(waiver)}`,
          }
        : [],
    );
    const clean = patches.every(({ finding }) => finding.status === 'applies')
      ? 'Every patch applies'
      : 'No open patch conflicts';
    const summary = open.length > 0 ? countOf(open.length, 'patch conflict') : clean;
    return { summary, findings: [...open, ...waived], notes, sharedCause: '' };
  },
};
