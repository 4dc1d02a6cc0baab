import { isError, VerandaError } from '@veranda/krm';
import { patchProblem } from '@veranda/targets';
import { countOf } from '../../basics/words';
import type { Finding } from '../validation/validation';
import { type Check, type CheckOutcome, waivedBy } from './check';

/** It comes before the build, which a patch that does not apply fails too. */
export const patchesCheck: Check = {
  name: 'patches',
  holdsBack: 'proposing',
  fault: { kind: 'conflicts', reason: 'PatchConflicts' },
  async run({ revision, inspection }): Promise<CheckOutcome | undefined> {
    const found = await inspection();
    if (!found || found instanceof VerandaError || found.patchCount + found.values.length === 0) return undefined;
    const { patches, notes } = found;
    const values = found.values.map(
      ({ place, summary, waiver, waiverName }): Finding => ({
        code: 'unread-value',
        severity: waiver ? 'warning' : 'error',
        file: place.file,
        line: place.line,
        message: waiver ? `${summary}. ${waivedBy(waiver)}` : `${summary}.`,
        ...(waiver && { waiverName }),
      }),
    );
    const open = [
      ...patches.filter(({ isOpen }) => isOpen).map(({ finding }) => patchProblem(finding, 'error')),
      ...values.filter(isError),
    ];
    const waived = patches.flatMap(({ finding, waiver }) =>
      waiver
        ? {
            ...patchProblem(finding, 'warning'),
            waiverName: waiver.function,
            message: `${finding.summary}. ${waivedBy(waiver)}`,
          }
        : [],
    );
    const clean =
      !revision.isPlain && patches.every(({ finding }) => finding.status === 'applies')
        ? 'Every patch applies'
        : 'No open patch conflicts';
    const summary = open.length > 0 ? countOf(open.length, 'patch conflict') : clean;
    return { summary, findings: [...open, ...waived, ...values.filter((it) => !isError(it))], notes, sharedCause: '' };
  },
};
