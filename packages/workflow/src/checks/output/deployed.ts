import { baseNameOf, type Files, isAtOrInside, isInside } from '@veranda/krm';
import { type Deployed, type DeployedSide, deployedBy, neighboursIn } from '@veranda/policy';
import { snapshotOf, withChanges } from '@veranda/store';
import type { Deployer, TargetIndex } from '@veranda/targets';
import { READS_ALL } from '../../catalog/reader';
import { currentOf, type Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';
import { isBuiltOn } from '../../targets/built-on';
import { indexOf, indexOfPackage, indexOfRevision, type TargetDeps } from '../../targets/indexes';
import { impactBetween } from '../../targets/revision-impact';

/** Whether it takes the whole repository to tell what a revision deploys. */
export async function reachesOutside(deps: TargetDeps, revision: Revision): Promise<boolean> {
  if (revision.isPlain || (await isBuiltOn(deps, revision))) return true;
  const targets = (await (await indexOfBranch(deps, revision))?.declared())?.targets ?? [];
  const isOwn = (path: string): boolean => isInside(path, revision.folder);
  return targets.some(({ inputs, declaration }) => inputs.some(isOwn) && !declaration?.by.inputs.every(isOwn));
}

/** Whether a change to it takes effect by itself. That of a blueprint does so only in the sites that take it. */
export async function isDeployed(deps: TargetDeps, revision: Revision): Promise<boolean> {
  const { repository, stored, folder } = revision;
  if (repository.settings.deployment || stored.foreign || (await reachesOutside(deps, revision))) return true;
  const index = await indexOfBranch(deps, revision);
  const deployers = (await index?.declared())?.deployers;
  return !!index?.folders.some(({ name, path }) => isAtOrInside(path, folder) && deployers?.has(name));
}

/** What a kpt package would deploy with these files. It is built alone, so the cost does not grow with its repository. */
export async function deployedByPackage(deps: TargetDeps, revision: Revision, files: Files): Promise<Deployed[]> {
  const held = revision.isPublished ? await revision.heldBefore() : (await revision.baseline()).began;
  return deployedBetween(deps, revision, held ?? new Map(), files);
}

/** Deleting the branch's revision removes the package, and deleting the tag that the branch holds puts back what it replaced. */
export async function deployedByDeletion(deps: TargetDeps, revision: Revision): Promise<Deployed[]> {
  const { repository, stored, siblings, folder } = revision;
  // Porch tells no trees, and leaves a deleted revision's files on the branch.
  const isHeld = stored.revision > 0 && stored.tree !== undefined && currentOf(siblings)?.id === revision.id;
  if (revision.isPlain || !(stored.onBranch || isHeld)) return [];
  const left: Files = (stored.onBranch ? undefined : await revision.heldBefore()) ?? new Map();
  if (!repository.plain || !(await reachesOutside(deps, revision)))
    return deployedBetween(deps, revision, await revision.files(), left);
  const { own: branch } = await repository.plain.surroundings();
  const others = new Map([...branch].filter(([path]) => !isInside(path, folder)));
  const states = {
    before: await indexOf(deps, revision, branch),
    after: await indexOf(deps, revision, withChanges(others, left, folder)),
  };
  return deployedBy(states, await impactBetween(deps, states));
}

async function deployedBetween(deps: TargetDeps, revision: Revision, was: Files, now: Files): Promise<Deployed[]> {
  const alone = (own: Files): Promise<TargetIndex> =>
    indexOfPackage(deps, revision, snapshotOf(plainFiles(own), revision.folder));
  const states = { before: await alone(was), after: await alone(now) };
  const deployed = await deployedBy(states, await impactBetween(deps, states));
  const { repository, stored } = revision;
  const ownNames = [stored.package, baseNameOf(stored.package), repository.settings.name];
  const neighbours: Deployed['neighbours'] = async (wanted) => {
    // Blueprints are not deployed beside each other.
    if (!(await isDeployed(deps, revision))) return neighboursIn(states.after, wanted);
    const { current } = await revision.surroundings();
    const others = await neighboursIn(await indexOf(deps, revision, current), wanted);
    const outside = others.filter(({ path }) => !isAtOrInside(path, revision.folder));
    return [...(await neighboursIn(states.after, wanted)), ...outside];
  };
  return deployed.map(({ before, after, siteWords = [], ...target }) => {
    // What deploys a package mostly lies outside it.
    const around = (side: DeployedSide): DeployedSide => ({
      ...side,
      async deployers(): Promise<readonly Deployer[]> {
        const own = (await side.deployers?.()) ?? [];
        return own.length > 0 || !side.deployers ? own : deployersOnBranch(deps, revision, target.name);
      },
    });
    return {
      ...target,
      neighbours,
      siteWords: [...siteWords, ...ownNames],
      before: around(before),
      after: around(after),
    };
  });
}

async function deployersOnBranch(deps: TargetDeps, revision: Revision, name: string): Promise<readonly Deployer[]> {
  return (await (await indexOfBranch(deps, revision))?.declared())?.deployers.get(name) ?? [];
}

/** What is asked of it tells nothing of what is read, and the index of someone who reads all is the one that is kept. */
async function indexOfBranch(deps: TargetDeps, { repository: { plain } }: Revision): Promise<TargetIndex | undefined> {
  return plain && indexOfRevision({ ...deps, reader: READS_ALL }, plain);
}
