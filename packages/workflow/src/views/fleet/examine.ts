import { messageOf } from '@veranda/krm';
import PQueue from 'p-queue';
import type { Revision } from '../../catalog/revision';
import { openRevision, type VariantStatus } from '../../variants/desired/variant-source';

/** A draft or a proposal to be grouped, at the version that was looked at. */
export interface Candidate {
  /** Set where it stands for a site. */
  readonly variant?: string;
  readonly revision: Revision;
  /** Whether it is known not to render. */
  readonly fails?: boolean;
}

export interface Examined<Finding> {
  readonly findings: (readonly [Candidate, Finding])[];
  readonly unreadable: (Candidate & { readonly error: string })[];
}

/** Bounds the files in memory, while git still gets its questions in batches. */
const AT_ONCE = 32;

export function openAtSites(variants: readonly VariantStatus[]): Candidate[] {
  return variants.flatMap((status) => {
    const revision = openRevision(status);
    return revision ? [{ variant: status.name, revision, fails: (status.render ?? 'clean') !== 'clean' }] : [];
  });
}

/** One that cannot be read is reported, and hides none of the others. */
export async function examineEach<Finding>(
  candidates: readonly Candidate[],
  examine: (revision: Revision) => Promise<Finding>,
): Promise<Examined<Finding>> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  const unreadable: Examined<Finding>['unreadable'] = [];
  const look = async (candidate: Candidate): Promise<Examined<Finding>['findings']> => {
    try {
      return [[candidate, await queue.add(() => examine(candidate.revision))]];
    } catch (error) {
      unreadable.push({ ...candidate, error: messageOf(error) });
      return [];
    }
  };
  return { findings: (await Promise.all(candidates.map(look))).flat(), unreadable };
}
