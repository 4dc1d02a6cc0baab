import { newerRelease, untaggedIn } from '../../catalog/releases';
import type { Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { type UpstreamDeps, upstreamStatus } from '../../catalog/upstream-status';

import type { SyncSurvey } from '../../clusters/sync/sync-survey';
import type { SeenDelivery } from '../../clusters/sync/sync-view';
import { undoableRevisions } from '../../rollouts/past-rollouts';
import { openRevision, type VariantStatus } from '../../variants/desired/variant-source';
import type { Drift, DriftSurvey } from './drift';

/** The history of a package offers the older ones. */
const MOST_UNDOABLE = 5;

export interface SiteDeps extends UpstreamDeps {
  readonly drift: DriftSurvey;
  readonly sync: SyncSurvey;
}

/** What the fleet shows of a variant, beyond its status. */
export interface SiteFacts {
  readonly open: Revision | undefined;
  readonly isRollingBack: boolean;
  /** Beside `open`. */
  readonly drafts: readonly Revision[];
  readonly newer: Revision | undefined;
  readonly untagged: ReturnType<typeof untaggedIn>;
  readonly tagMoved: boolean;
  readonly undoable: readonly Revision[];
  readonly drift: Drift | undefined;
  readonly deliveries: readonly SeenDelivery[];
}

export async function factsOfSite(deps: SiteDeps, variant: VariantStatus): Promise<SiteFacts> {
  const { wanted, published, downstream, cluster } = variant;
  const open = openRevision(variant);
  const home = deps.catalog.find(downstream.repo);
  return {
    open,
    isRollingBack: open !== undefined && isRollBack(open),
    drafts: (home?.packages.get(downstream.package) ?? []).filter(
      ({ id, isPublished }) => !isPublished && id !== open?.id,
    ),
    newer: wanted && newerRelease(wanted),
    untagged: untaggedIn(published?.siblings ?? []),
    tagMoved: published !== undefined && (await upstreamStatus(deps, published)).moved,
    undoable: undoableRevisions(variant).slice(0, MOST_UNDOABLE),
    // It would take the files of every site from the cluster.
    drift: published && !cluster ? deps.drift.of(published) : undefined,
    deliveries: home ? await deps.sync.of(home, downstream.package) : [],
  };
}
