import { baseNameOf, type Files, isInside } from '@veranda/krm';
import { type Deployed, type DeployedSide, deployedBy } from '@veranda/policy';
import { snapshotOf } from '@veranda/store';
import type { Deployer } from '@veranda/targets';
import { READS_ALL } from '../../catalog/reader';
import type { Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';
import { isBuiltOn } from '../../targets/built-on';
import { indexOfPackage, indexOfRevision, type TargetDeps } from '../../targets/indexes';
import { impactBetween } from '../../targets/revision-impact';

/** Whether it takes the whole repository to tell what a revision deploys. */
export async function reachesOutside(deps: TargetDeps, revision: Revision): Promise<boolean> {
  const { plain } = revision.repository;
  if (revision.isPlain || (await isBuiltOn(deps, revision))) return true;
  if (!plain) return false;
  // The answer tells nothing of what is read, and the index of someone who reads all is the one that is kept.
  const { targets } = await (await indexOfRevision({ ...deps, reader: READS_ALL }, plain)).declared();
  const isOwn = (path: string): boolean => isInside(path, revision.folder);
  return targets.some(({ inputs, declaration }) => inputs.some(isOwn) && !declaration?.by.inputs.every(isOwn));
}

/** What a kpt package would deploy with these files. It is built alone, so the cost does not grow with its repository. */
export async function deployedByPackage(deps: TargetDeps, revision: Revision, files: Files): Promise<Deployed[]> {
  const held = revision.isPublished ? await revision.heldBefore() : (await revision.baseline()).began;
  const indexOf = (own: Files): ReturnType<typeof indexOfPackage> =>
    indexOfPackage(deps, revision, snapshotOf(plainFiles(own), revision.folder));
  const states = { before: await indexOf(held ?? new Map()), after: await indexOf(files) };
  const deployed = await deployedBy(states, await impactBetween(deps, states));
  const { repository, stored } = revision;
  const ownNames = [stored.package, baseNameOf(stored.package), repository.settings.name];
  return deployed.map(({ before, after, siteWords = [], ...target }) => {
    // What deploys a package mostly lies outside it.
    const around = (side: DeployedSide): DeployedSide => ({
      ...side,
      async deployers(): Promise<readonly Deployer[]> {
        const own = (await side.deployers?.()) ?? [];
        return own.length > 0 || !side.deployers ? own : deployersOnBranch(deps, revision, target.name);
      },
    });
    return { ...target, siteWords: [...siteWords, ...ownNames], before: around(before), after: around(after) };
  });
}

async function deployersOnBranch(
  deps: TargetDeps,
  { repository }: Revision,
  name: string,
): Promise<readonly Deployer[]> {
  if (!repository.plain) return [];
  const index = await indexOfRevision({ ...deps, reader: READS_ALL }, repository.plain);
  return (await index.declared()).deployers.get(name) ?? [];
}
