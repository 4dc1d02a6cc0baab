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
}

export function fleetTasks(versions: readonly VersionSummary[]): FleetTask[] {
  return versions.flatMap((version) => {
    const { upstream, behind, blocked, proposed, draft } = version;
    const at = upstream.id;
    const task = (sites: number, state: string, rest: Pick<FleetTask, 'verb' | 'to' | 'search'>): FleetTask[] =>
      sites > 0 ? [{ upstream, summary: `${countOf(sites, 'site is', 'sites are')} ${state}`, ...rest }] : [];
    return [
      ...task(proposed, 'waiting for approval', { verb: 'Review', to: '/fleet/review', search: { at } }),
      ...task(blocked, 'blocked', { verb: 'Unblock', to: '/fleet', search: { at, stage: 'blocked' } }),
      ...task(draft, 'ready to propose', { verb: 'Continue', to: '/fleet/review', search: { at } }),
      ...task(behind, 'on an older revision', { verb: 'Roll out', to: '/fleet', search: {} }),
    ];
  });
}
