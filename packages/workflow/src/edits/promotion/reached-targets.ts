import type { Sides } from '@veranda/merge';
import { differingPaths, type Snapshot } from '@veranda/store';
import { reachOf, type Target, type TargetIndex } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import type { Rival } from '../../revisions/merges/rival-targets';
import { indexOf, type TargetDeps } from '../../targets/indexes';
import { environmentKeyOf } from './environment';

/**
 * The destination's targets that a promotion reaches. `states` are the destination with the source's files as they
 * were and are, and with its own.
 */
export async function reachedTargets(deps: TargetDeps, revision: Revision, states: Sides<Snapshot>): Promise<Rival[]> {
  const base = await indexOf(deps, revision, states.base);
  const upstream = await indexOf(deps, revision, states.upstream);
  const local = await indexOf(deps, revision, states.local);
  const changed = new Set([states.upstream, states.local].flatMap((side) => differingPaths(states.base, side)));
  const [inBase, inUpstream] = [undeclaredIn(base), undeclaredIn(upstream)];
  const inLocal = new Map((await local.all()).map((target) => [target.name, target]));
  return (await reachOf(base, upstream)).flatMap(({ target: { name, path }, before, after }) => {
    const own = inLocal.get(name);
    if (!before || !after || !own) return [];
    const inputs = new Set([before, after, own].flatMap((it) => it.inputs).filter((it) => changed.has(it)));
    return {
      name,
      path: path || '.',
      sides: { base: inBase(before), upstream: inUpstream(after), local: own },
      paths: revision.ownAmong(inputs, ...Object.values(states)),
    };
  });
}

/** What a Flux or Argo CD object sets is the destination's own, so the source's files are built without it. */
function undeclaredIn({ folders }: TargetIndex): (target: Target) => Target {
  const byKey = new Map(folders.map((folder) => [environmentKeyOf(folder), folder]));
  const isFolder = ({ declaration, kind }: Target): boolean =>
    declaration !== undefined && kind !== 'flux-helm-release';
  return (target) => (isFolder(target) && byKey.get(environmentKeyOf(target))) || target;
}
