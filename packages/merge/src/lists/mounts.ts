import { listAt, stringAt, type Value } from '@veranda/krm';
import { keyAt, type Spot } from '../fields/spot';
import { EDITORS, otherThan } from '../sides';

const CONTAINERS = ['containers', 'initContainers', 'ephemeralContainers'];
const USES = ['volumeMounts', 'volumeDevices'];

export const NEWLY_MOUNTED = 'The side that kept it has a new mount that needs it';

/** For a pod's `volumes`: the names of those that one side no longer has, and that the other mounts in a new place. */
export function strandedVolumes(spot: Spot): string[] {
  const pods = keyAt(spot) === 'volumes' && !spot.scope.ledger.isCoarse ? spot.parent?.items : undefined;
  if (!pods) return [];
  const before = mountCounts(pods.base?.value);
  const volumesOf = (pod: Value | undefined): string[] => listAt(pod, 'volumes').map(volumeName);
  return EDITORS.flatMap((side) => {
    const [mounts, kept] = [mountCounts(pods[side]?.value), new Set(volumesOf(pods[otherThan(side)]?.value))];
    return volumesOf(pods.base?.value).filter(
      (name) => !kept.has(name) && (mounts.get(name) ?? 0) > (before.get(name) ?? 0),
    );
  });
}

export function volumeName(entry: Value | undefined): string {
  return stringAt(entry, 'name') ?? '';
}

function mountCounts(pod: Value | undefined): Map<string, number> {
  const counts = new Map<string, number>();
  for (const container of CONTAINERS.flatMap((field) => listAt(pod, field))) {
    for (const name of USES.flatMap((field) => listAt(container, field)).map(volumeName)) {
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
  return counts;
}
