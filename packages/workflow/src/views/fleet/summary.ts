import { natural } from '../../basics/words';
import { lockedAmong } from '../../catalog/lineage';
import { newerRelease } from '../../catalog/releases';
import type { Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { openRevision, type VariantStatus } from '../../variants/desired/variant-source';
import { isRemovalProposed, problemOf } from './selection';

type Stage = 'published' | 'proposed' | 'draft' | 'blocked' | 'working';

type Count = Stage | 'sites' | 'behind' | 'proposedRollBacks' | 'proposedRemovals';

export type VersionSummary = { readonly upstream: Revision } & Record<Count, number>;

/** How far the variants that ask for each upstream revision have come. A newer one is listed even with none. */
export function summariseByVersion(variants: readonly VariantStatus[]): VersionSummary[] {
  const summaries = new Map<string, VersionSummary>();
  const summaryOf = (upstream: Revision): VersionSummary => {
    const summary = summaries.get(upstream.id) ?? {
      upstream,
      sites: 0,
      behind: 0,
      published: 0,
      proposed: 0,
      proposedRollBacks: 0,
      draft: 0,
      blocked: 0,
      proposedRemovals: 0,
      working: 0,
    };
    summaries.set(upstream.id, summary);
    return summary;
  };
  for (const variant of variants) {
    if (!variant.wanted) continue;
    const newer = newerRelease(variant.wanted);
    if (newer) summaryOf(newer).behind++;
    const [summary, stage] = [summaryOf(variant.wanted), stageOf(variant)];
    summary.sites++;
    summary[stage]++;
    const open = openRevision(variant);
    if (stage === 'proposed' && open && isRollBack(open)) summary.proposedRollBacks++;
    if (stage === 'blocked' && isRemovalProposed(variant)) summary.proposedRemovals++;
  }
  return [...summaries.values()].sort((a, b) => compareUpstreams(a.upstream, b.upstream));
}

/** Within a package, the catalog has the order of the commits. */
function compareUpstreams(a: Revision, b: Revision): number {
  const { siblings } = a;
  if (siblings === b.siblings) return siblings.indexOf(a) - siblings.indexOf(b);
  return natural.compare(a.stored.package, b.stored.package) || natural.compare(a.id, b.id);
}

/** How far a variant has come towards the upstream revision that it asks for. */
export function stageOf(variant: VariantStatus): Stage {
  const { openConflicts, render = 'clean', wanted, published } = variant;
  if (openConflicts > 0 || render !== 'clean' || problemOf(variant) !== undefined) return 'blocked';
  const open = openRevision(variant);
  // Nobody has looked at a new draft yet, so it may well have conflicts.
  if (open && variant.render === undefined) return 'working';
  if (open) return open.stored.lifecycle === 'Proposed' ? 'proposed' : 'draft';
  const lock = published?.upstreamLock;
  return lock && wanted && lockedAmong([wanted], lock) ? 'published' : 'working';
}
