import { isKustomizationPath, sameFiles } from '@veranda/krm';
import type { Sides } from '@veranda/merge';
import { differingPaths, loadFiles, type Snapshot, withChanges } from '@veranda/store';
import { impactOf, type RepositoryLayout, type Target, type TargetIndex } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { mergeUndecided } from '../../merging/open-merge';
import { indexOf, type TargetDeps } from '../../targets/indexes';
import { rivalTargets } from './rival-targets';

/**
 * A merge in the package `.` knows only the files that it is given. These are the ones that it needs besides, to see
 * that a patch of one side overrides an edit of the other.
 */
export async function pathsOfRivals(deps: TargetDeps, revision: Revision, sides: Sides<Snapshot>): Promise<string[]> {
  if ([sides.local, sides.upstream].some((side) => differingPaths(sides.base, side).length === 0)) return [];
  const targets = await rivalTargets(deps, revision, sides);
  return [...(await pathsOfRivalOverlays(deps, revision, sides)), ...targets.flatMap(({ paths }) => paths)];
}

/**
 * The inputs of each overlay in which a side's change has another effect after the merge than before. The builds that
 * tell are those of the draft's impact, then and now.
 */
async function pathsOfRivalOverlays(deps: TargetDeps, revision: Revision, sides: Sides<Snapshot>): Promise<string[]> {
  const [ours, theirs] = [differingPaths(sides.base, sides.local), differingPaths(sides.base, sides.upstream)];
  const base = await indexOf(deps, revision, sides.base);
  const upstream = await indexOf(deps, revision, sides.upstream);
  const local = await indexOf(deps, revision, sides.local);
  const reached = (side: TargetIndex, paths: readonly string[]): Set<string> =>
    new Set([base, side].flatMap(({ layout }) => layout.foldersReachedBy(paths)));
  const steered = (side: TargetIndex, paths: readonly string[]): Set<string> =>
    reached(side, paths.filter(steersIn(side.layout)));
  const [byUs, byThem] = [reached(local, ours), reached(upstream, theirs)];
  const [steeredByUs, steeredByThem] = [steered(local, ours), steered(upstream, theirs)];
  // The side that gave a folder its first kustomization reaches all that the other did there.
  const isAtStake = ({ path, inputs }: Target): boolean =>
    (steeredByUs.has(path) || steeredByThem.has(path)) &&
    ((byUs.has(path) && byThem.has(path)) || (!base.layout.kustomizations.has(path) && inputs.length > 0));
  const shared = base.folders.filter(isAtStake);
  if (shared.length === 0) return [];

  const merged = await indexOf(deps, revision, await outcomeOf(deps, revision, sides, ours));
  const states = [base, upstream, local, merged].map(({ folders }) => new Map(folders.map((it) => [it.name, it])));
  const [inBase, inUpstream, inLocal, inMerged] = states;
  const effects = async (from = inBase, to = inBase): Promise<Map<string, string>> => {
    const reach = shared.map((target) => ({ target, before: from?.get(target.name), after: to?.get(target.name) }));
    return new Map(
      (await impactOf(deps.compute, reach)).map(({ target, difference }) => [target.name, difference.key]),
    );
  };
  const pairs = [
    [await effects(inBase, inLocal), await effects(inUpstream, inMerged)],
    [await effects(inBase, inUpstream), await effects(inLocal, inMerged)],
  ] as const;
  const inputs = shared
    .filter(({ name }) => pairs.some(([alone, together]) => alone.get(name) !== together.get(name)))
    .flatMap(({ name }) => states.flatMap((state) => state.get(name)?.inputs ?? []));
  return revision.ownAmong(new Set(inputs), ...Object.values(sides));
}

/** Whether a file is a kustomization, or is named by one as anything but a resource. */
function steersIn({ kustomizations }: RepositoryLayout): (path: string) => boolean {
  const named = new Set(
    [...kustomizations.values()].flatMap(({ files, resources }) => {
      const listed = new Set(resources);
      return files.filter((path) => !listed.has(path));
    }),
  );
  return (path) => isKustomizationPath(path) || named.has(path);
}

/** Upstream with local's changes to `paths`, and with the local side at each conflict. */
async function outcomeOf(
  { compute }: TargetDeps,
  revision: Revision,
  sides: Sides<Snapshot>,
  changed: readonly string[],
): Promise<Snapshot> {
  const [{ folder }, paths] = [revision, revision.ownAmong(changed, ...Object.values(sides))];
  const base = await loadFiles(sides.base, paths, folder);
  const upstream = await loadFiles(sides.upstream, paths, folder);
  const local = await loadFiles(sides.local, paths, folder);
  const files = sameFiles(base, upstream) ? local : (await compute(mergeUndecided, { base, upstream, local })).files;
  return withChanges(sides.upstream, new Map(paths.map((path) => [path, files.get(path)])), folder);
}
