import {
  baseNameOf,
  CHART_FILE,
  type Files,
  isInside,
  isKustomizationPath,
  joinPaths,
  sameFile,
  textOf,
} from '@veranda/krm';
import type { Snapshot } from '@veranda/store';
import { impactOf, kinOf, lineOf, reachOf, type Target, type TargetChange, type TargetIndex } from '@veranda/targets';
import { someOf } from '../basics/words';
import type { Revision } from '../catalog/revision';
import { indexOf, targetNamed } from '../targets/indexes';
import { cannotEdit } from './kinds/kind';
import type { EditDeps } from './plan';

/** The targets of a package's repository, and those of them that an edit is for. */
export interface Scope {
  readonly index: TargetIndex;
  readonly all: readonly Target[];
  readonly chosen: readonly Target[];
  /** The names of those that may change. */
  readonly allowed: ReadonlySet<string>;
  /** Whether the request names them. Otherwise it is for the whole package, and so for whatever builds on that. */
  readonly isNamed: boolean;
  /** Whether a path from the git root belongs to the package. */
  owns(path: string): boolean;
}

const DECLARES = /^kind: *["']?(HelmRelease|Application|ApplicationSet)\b/m;

/** Whether a kpt package deploys anything other than its files as they are. */
export function isBuilt(files: Files): boolean {
  return [...files].some(
    ([path, file]) => isKustomizationPath(path) || baseNameOf(path) === CHART_FILE || DECLARES.test(textOf(file) ?? ''),
  );
}

/** The target in whose files one is edited. For a release, that is where it is declared and not where its chart lies. */
export function homeOf(target: Target): Target {
  return lineOf(target).find(({ kind, inputs }) => inputs.length > 0 && kind !== 'flux-helm-release') ?? target;
}

/** The branch around the revision that an edit starts from, and which of its paths are that package's. */
export async function branchAround(base: Revision): Promise<{ snapshot: Snapshot; owns: Scope['owns'] }> {
  const { own, current } = await base.surroundings();
  return {
    // A tag's surroundings are those of its day.
    snapshot: base.repository.store.snapshots && !base.isPlain ? current : own,
    owns: (path) => (base.isPlain ? base.ownAmong([path], own).length > 0 : isInside(path, base.folder)),
  };
}

export async function scopeOf(deps: EditDeps, base: Revision, names: readonly string[] | undefined): Promise<Scope> {
  const { snapshot, owns } = await branchAround(base);
  const index = await indexOf(deps, base, snapshot);
  const all = await index.all();
  const isOurs = (target: Target): boolean => owns(joinPaths(homeOf(target).path, 'file'));

  const chosen = names ? [...new Set(names)].map((name) => targetNamed(all, name, base)) : all.filter(isOurs);
  return { index, all, chosen, allowed: kinOf(all, chosen), isNamed: names !== undefined, owns };
}

export interface Effect {
  readonly index: TargetIndex;
  readonly changes: ReadonlyMap<string, TargetChange>;
  readonly notes: readonly string[];
}

/** Builds all that a package's final files reach. Refuses them if that breaks a build, or changes a target that was left out. */
export async function effectOf(
  { compute }: EditDeps,
  scope: Scope,
  folder: string,
  before: Files,
  after: Files,
): Promise<Effect> {
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (it) => !sameFile(before.get(it), after.get(it)),
  );
  const index = await scope.index.with(new Map(paths.map((path) => [joinPaths(folder, path), after.get(path)])));
  const changes = await impactOf(compute, await reachOf(scope.index, index));
  const broken = changes.find(({ isWorse, status }) => isWorse && status === 'failed');
  if (broken) throw cannotEdit(`${broken.target.name} would not build. ${broken.reason}`);
  const others = changes.map(({ target }) => target.name).filter((name) => !scope.allowed.has(name));
  const listed = someOf(others, 3);
  if (others.length > 0 && scope.isNamed)
    throw cannotEdit(`This would also change ${listed}. Select those too, or the whole package.`);
  const unknown = changes.filter(({ isWorse }) => isWorse).slice(0, 3);
  return {
    index,
    changes: new Map(changes.map((change) => [change.target.name, change])),
    notes: [
      ...(others.length > 0 ? [`It also changes what builds on it: ${listed}.`] : []),
      ...unknown.map(({ target, reason }) => `${target.name} cannot be built here after it. ${reason}`),
    ],
  };
}
