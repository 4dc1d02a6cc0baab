import { messageOf } from '@veranda/krm';
import PQueue from 'p-queue';
import type { Revision } from '../catalog/revision';
import type { VariantStatus } from '../variants/variants-api';
import { openRevision } from './selection';

/** A variant's draft or proposal, at the version that was looked at. */
export interface Member {
  readonly variant: string;
  readonly revision: Revision;
}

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

/** Works something out once for each version of a revision, and forgets it with the revision. A failure is not kept. */
export function perRevision<Args extends unknown[], Result>(
  work: (revision: Revision, ...args: Args) => Promise<Result>,
): (revision: Revision, ...args: Args) => Promise<Result> {
  const results = new WeakMap<Revision, Promise<Result>>();
  return (revision, ...args) => {
    const result = results.get(revision) ?? work(revision, ...args);
    results.set(revision, result);
    result.catch(() => results.delete(revision));
    return result;
  };
}
