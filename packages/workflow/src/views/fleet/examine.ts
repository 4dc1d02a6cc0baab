import { messageOf } from '@veranda/krm';
import PQueue from 'p-queue';
import type { Revision } from '../../catalog/revision';
import { type Member, openRevision, type VariantStatus } from '../../variants/desired/variant-source';

export interface Examined<Finding> {
  readonly findings: (readonly [Member, Finding])[];
  readonly unreadable: (Member & { readonly error: string })[];
}

/** Bounds the files in memory, while git still gets its questions in batches. */
const AT_ONCE = 32;

/** Looks at the open revision of each variant. One that cannot be read is reported, and hides none of the others. */
export async function examineOpen<Finding>(
  variants: readonly VariantStatus[],
  examine: (revision: Revision, variant: VariantStatus) => Promise<Finding>,
): Promise<Examined<Finding>> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  const unreadable: Examined<Finding>['unreadable'] = [];
  const look = async (variant: VariantStatus): Promise<Examined<Finding>['findings']> => {
    const revision = openRevision(variant);
    if (!revision) return [];
    const member = { variant: variant.name, revision };
    try {
      return [[member, await queue.add(() => examine(revision, variant))]];
    } catch (error) {
      unreadable.push({ ...member, error: messageOf(error) });
      return [];
    }
  };
  return { findings: (await Promise.all(variants.map(look))).flat(), unreadable };
}
