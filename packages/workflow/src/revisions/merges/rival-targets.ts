// Helm, Flux and Argo CD override values too: by a values file, or by what an object says of its source. Their builds
// carry no mark from source to output, so the two sides are compared as they are built.

import { type Files, fingerprint, isKustomizationPath, joinPaths, sameFiles } from '@veranda/krm';
import { mergePackages, type Sides } from '@veranda/merge';
import { differingPaths, type Snapshot, withChanges } from '@veranda/store';
import { lineOf, type Target, type TargetIndex } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import type { BegunMerge } from '../../merging/begin-merge';
import { conflictsOf } from '../../merging/conflicts';
import { spansSites } from '../../merging/merge-record';
import { overriddenInTarget } from '../../merging/overridden-patches';
import { acrossOverlays, type Overwrite } from '../../merging/overwrite';
import { indexOf, type TargetDeps } from '../../targets/indexes';

export interface Rival {
  readonly name: string;
  readonly path: string;
  readonly sides: Sides<Target>;
  /** The files that go into it and that a side changed, from the revision's folder. */
  readonly paths: readonly string[];
}

/** The charts and declared targets that both sides change. Nothing is built but what declares others. */
export async function rivalTargets(deps: TargetDeps, revision: Revision, states: Sides<Snapshot>): Promise<Rival[]> {
  const changed = new Set([states.upstream, states.local].flatMap((side) => differingPaths(states.base, side)));
  const base = await indexOf(deps, revision, states.base);
  const upstream = await indexOf(deps, revision, states.upstream);
  const local = await indexOf(deps, revision, states.local);
  const [inBase, inUpstream, inLocal] = await Promise.all([finderIn(base), finderIn(upstream), finderIn(local)]);
  return [...new Map([...inUpstream.deployed, ...inLocal.deployed])].flatMap(([name, deployed]) => {
    const [was, theirs, ours] = [inBase, inUpstream, inLocal].map(({ find }) => find(name, deployed));
    if (!was || !theirs || !ours || [theirs, ours].some((it) => it.digest() === was.digest())) return [];
    const objects = new Set([was, theirs, ours].map(({ declaration }) => fingerprint(declaration?.object)));
    // The merge is held against that overlay itself.
    if (objects.size === 1 && was.inputs.some(isKustomizationPath)) return [];
    const inputs = new Set(
      [was, theirs, ours].flatMap(lineOf).flatMap((it) => it.inputs.filter((path) => changed.has(path))),
    );
    return {
      name,
      path: deployed.path,
      sides: { base: was, upstream: theirs, local: ours },
      paths: revision.ownAmong(inputs, ...Object.values(states)),
    };
  });
}

/** A target's folder, and the objects that deploy it. */
interface Deployed {
  readonly path: string;
  readonly by: readonly string[];
}

interface Finder {
  readonly deployed: ReadonlyMap<string, Deployed>;
  find(name: string, deployed: Deployed): Target | undefined;
}

/** Until an object has its first patch, what it deploys is the folder's own target. */
async function finderIn(index: TargetIndex): Promise<Finder> {
  const { deployments } = await index.declared();
  const all = await index.all();
  const targets = new Map(all.map((target) => [target.name, target]));
  const deployersOf = (name: string): string[] => (deployments.get(name) ?? []).map((it) => JSON.stringify(it));
  const wanted = all.filter(({ declaration, kind }) => declaration || kind === 'helm');
  return {
    deployed: new Map(wanted.map(({ name, path }) => [name, { path: path || '.', by: deployersOf(name) }])),
    find: (name, { path, by }) =>
      targets.get(name) ?? (deployersOf(path).some((it) => by.includes(it)) ? targets.get(path) : undefined),
  };
}

/** A plain revision's repository, with `files` in place of those that it has read. */
async function stateWith(revision: Revision, files: Files, paths: readonly string[] = []): Promise<Snapshot> {
  const gone = [...paths, ...((await revision.paths()) ?? [])].map((path) => [path, undefined] as const);
  return withChanges((await revision.surroundings()).own, new Map([...gone, ...files]), revision.folder);
}

export async function outputWith(
  deps: TargetDeps,
  revision: Revision,
  files: Files,
  name: string,
  path: string,
): Promise<string | undefined> {
  return outputOf(await indexOf(deps, revision, await stateWith(revision, files)), name, path);
}

async function outputOf(index: TargetIndex, name: string, path: string): Promise<string | undefined> {
  return (await ((await index.find(name)) ?? (await index.find(path)))?.build())?.text;
}

/** The targets that a merge is held against, given the repository on each of its sides. */
export type RivalFinder = (deps: TargetDeps, revision: Revision, states: Sides<Snapshot>) => Promise<Rival[]>;

/** The values of one side that the other overrides in such a target. `files` are the merge's outcome. */
export async function overriddenInTargets(
  deps: TargetDeps,
  revision: Revision,
  { merge, files }: BegunMerge,
  findRivals: RivalFinder,
): Promise<Overwrite[]> {
  const { sources } = merge;
  // A destination may have the very files that the source had, and values of its own beside them.
  const changing = spansSites(merge.kind) ? [sources.upstream] : [sources.upstream, sources.local];
  if (changing.some((side) => sameFiles(sources.base, side))) return [];
  const paths = Object.values(sources).flatMap((side) => [...side.keys()]);
  const stateOf = (own: Files): Promise<Snapshot> => stateWith(revision, own, paths);
  const states = {
    base: await stateOf(sources.base),
    upstream: await stateOf(sources.upstream),
    local: await stateOf(sources.local),
  };
  // What is overridden on the way to a target is asked about there.
  const asked = new Set(
    merge.overwrites
      .flatMap(({ overlay, alike = [] }) => (overlay === undefined ? [] : [overlay, ...alike]))
      .map((overlay) => joinPaths(revision.folder, overlay)),
  );
  const rivals = (await findRivals(deps, revision, states)).filter(
    ({ sides }) => !lineOf(sides.local).some(({ path }) => asked.has(path)),
  );
  if (rivals.length === 0) return [];

  const merged = await indexOf(deps, revision, await stateOf(files));
  const isDisputed = (await conflictsOf(deps, merge)).some(({ overwrite }) => !overwrite);
  const atBest = isDisputed
    ? await indexOf(
        deps,
        revision,
        await stateOf((await deps.compute(mergePackages, sources, { prefer: 'upstream' })).files),
      )
    : merged;
  const found: Overwrite[] = [];
  for (const { name, path, sides, paths: inputs } of rivals) {
    const [base, upstream, local, ...results] = await Promise.all([
      ...[sides.base, sides.upstream, sides.local].map(async (target) => (await target.build()).text),
      ...[merged, atBest].map((index) => outputOf(index, name, path)),
    ]);
    const texts = results.filter((text) => text !== undefined);
    if (base === undefined || upstream === undefined || local === undefined || texts.length < results.length) continue;
    const outputs = { name, target: { path, inputs }, sides: { base, upstream, local }, results: texts };
    found.push(...(await deps.compute(overriddenInTarget, outputs, merge.kind)));
  }
  return acrossOverlays(found);
}
