import { foldersAbove, remembered } from '@veranda/krm';
import type { RepositoryLayout } from '@veranda/targets';
import type { Revision } from '../catalog/revision';
import { indexOfRevision, type TargetDeps } from './indexes';
import { targetsMovedUnder } from './revision-impact';

/** Whether an overlay outside a kpt package builds on it. */
export async function isBuiltOn(deps: TargetDeps, { repository, folder }: Revision): Promise<boolean> {
  const { plain } = repository;
  return plain !== undefined && (await packagesUnderOverlays(deps, plain)).has(folder);
}

/** The folders of all such packages. */
export async function packagesUnderOverlays(deps: TargetDeps, plain: Revision): Promise<ReadonlySet<string>> {
  return packagesBuiltOn((await indexOfRevision(deps, plain)).layout);
}

const packagesBuiltOn = remembered(({ kustomizations, packages }: RepositoryLayout): Set<string> => {
  const all = new Set(packages);
  const packageOf = (path: string): string | undefined => [path, ...foldersAbove(path)].find((it) => all.has(it));
  return new Set(
    [...kustomizations.values()].flatMap(({ folder, uses }) =>
      uses.map(packageOf).flatMap((it) => (it && it !== packageOf(folder) ? it : [])),
    ),
  );
});

/** The targets on a kpt draft that the branch has added or changed since it began. Its checks have not built those. */
export async function overlaysMovedOver(deps: TargetDeps, draft: Revision): Promise<string[]> {
  return (await isBuiltOn(deps, draft)) ? targetsMovedUnder(deps, draft) : [];
}
