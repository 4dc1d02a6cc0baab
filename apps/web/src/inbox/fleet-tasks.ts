import type { Stage, VersionSummary } from '@veranda/api';
import { countOf } from '../ui/words';

/** Work on many sites that concerns one revision of a blueprint. */
export interface FleetTask {
  readonly upstream: VersionSummary['upstream'];
  readonly summary: string;
  readonly verb: string;
  /** Where the work is done. */
  readonly to: '/fleet' | '/fleet/review';
  readonly search: { readonly at?: string; readonly stage?: Stage };
  /** Whether it offers the revision to sites that lack it. */
  readonly isOffer?: boolean;
}

export function fleetTasks(versions: readonly VersionSummary[]): FleetTask[] {
  return versions.flatMap((version) => {
    const { upstream, behind, blocked, proposed, proposedRollBacks, proposedRemovals, draft } = version;
    const at = upstream.id;
    const task = (sites: number, state: string, rest: Omit<FleetTask, 'upstream' | 'summary'>): FleetTask[] =>
      sites > 0 ? [{ upstream, summary: `${countOf(sites, 'site is', 'sites are')} ${state}`, ...rest }] : [];
    const review = { verb: 'Review', to: '/fleet/review', search: { at } } as const;
    return [
      ...task(proposedRollBacks, 'waiting for approval of a roll back', review),
      ...task(proposed - proposedRollBacks, 'waiting for approval', review),
      // A removal is listed among the deletions to decide.
      ...task(blocked - proposedRemovals, 'blocked', {
        verb: 'Unblock',
        to: '/fleet',
        search: { at, stage: 'blocked' },
      }),
      ...task(draft, 'ready to propose', { verb: 'Continue', to: '/fleet/review', search: { at } }),
      ...task(behind, 'on an older revision', { verb: 'Roll out', to: '/fleet', search: {}, isOffer: true }),
    ];
  });
}
