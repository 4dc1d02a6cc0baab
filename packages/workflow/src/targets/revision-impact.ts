import { identityOf, textOf } from '@veranda/krm';
import { differingPaths, type FileChanges, type Snapshot, withChanges } from '@veranda/store';
import {
  digestOfReach,
  impactOf,
  lineOf,
  reachOf,
  type Target,
  type TargetChange,
  type TargetIndex,
} from '@veranda/targets';
import type { ComputeDeps } from '../basics/dependencies';
import type { Revision } from '../catalog/revision';
import { applyEdits, type Edits, pathsIn } from '../files/edits';
import { indexOf, type TargetDeps } from './indexes';

/** Edits that are not saved, and the version that they began from. */
export interface Unsaved extends Edits {
  readonly version?: string | undefined;
}

/** The repository before a revision and with it. */
export interface States {
  readonly before: TargetIndex;
  readonly after: TargetIndex;
}

export async function statesOf(deps: TargetDeps, revision: Revision, unsaved?: Unsaved): Promise<States> {
  const { own, before } = await revision.surroundings(unsaved?.version);
  const edited =
    unsaved && pathsIn(unsaved).length > 0
      ? withChanges(own, await changesOf(revision, unsaved), revision.folder)
      : own;
  // One after the other, so that no file is read twice.
  return {
    before: await indexOf(deps, revision, before),
    after: await indexOf(deps, revision, edited),
  };
}

async function changesOf(revision: Revision, unsaved: Unsaved): Promise<FileChanges> {
  const saved = await revision.including(pathsIn(unsaved)).files(unsaved.version);
  const edited = applyEdits(saved, unsaved);
  return new Map(pathsIn(unsaved).map((path) => [path, edited.get(path)]));
}

export async function impactBetween(
  { compute }: ComputeDeps,
  { before, after }: States,
  signal?: AbortSignal,
): Promise<TargetChange[]> {
  return impactOf(compute, await reachOf(before, after), signal);
}

export async function targetsReachedByChange(deps: TargetDeps, revision: Revision): Promise<Target[]> {
  const { before, after } = await statesOf(deps, revision);
  return (await reachOf(before, after)).map(({ target }) => target);
}

/** The targets that a file goes into: by itself, or as the object that declares one. */
export async function targetsReachedBy(index: TargetIndex, path: string): Promise<Target[]> {
  const file = index.layout.factsOf(path).declares ? await index.layout.snapshot.get(path)?.load() : undefined;
  const declaresIt = (target: Target): boolean =>
    lineOf(target).some(
      ({ declaration }) =>
        declaration?.by.inputs.includes(path) && textOf(file)?.includes(identityOf(declaration.object).name),
    );
  return (await index.all()).filter((target) => target.inputs.includes(path) || declaresIt(target));
}

/**
 * Whether the branch has changed something that a draft's targets are built from, or has a new target that the draft
 * reaches. Its impact there would then not be the one that is reviewed. Gives the names of those targets.
 */
export async function targetsMovedUnder(deps: TargetDeps, revision: Revision): Promise<string[]> {
  const { own, before, current } = await revision.surroundings();
  if (before === current || differingPaths(before, current).length === 0) return [];
  const published = new Map(current);
  for (const path of differingPaths(before, own)) {
    const file = own.get(path);
    if (file) published.set(path, file);
    else published.delete(path);
  }
  const digestsOf = async (from: Snapshot, to: Snapshot): Promise<Map<string, string>> => {
    const reach = await reachOf(await indexOf(deps, revision, from), await indexOf(deps, revision, to));
    return new Map(reach.map((one) => [one.target.name, digestOfReach([one])]));
  };
  const [reviewed, now] = [await digestsOf(before, own), await digestsOf(current, published)];
  // Where the branch has the change already, nothing is left to review.
  return [...now].filter(([name, digest]) => reviewed.get(name) !== digest).map(([name]) => name);
}
