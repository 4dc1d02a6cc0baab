import {
  baseNameOf,
  folderOf,
  foldersAbove,
  isInside,
  joinPaths,
  KPTFILE,
  relativeTo,
  VerandaError,
} from '@veranda/krm';
import type { Content, Surroundings } from '../../package-store';
import { differingPaths, type FileChanges, isSameEntry, lazyFile, type Snapshot } from '../../snapshot';
import type { Entry } from '../listing';

/** The kpt package that holds a path in one of these states, or that a Kptfile would make, by its folder from the git root. */
export function kptPackageAround(path: string, directory: string, ...states: Snapshot[]): string | undefined {
  if (baseNameOf(path) === KPTFILE) return folderOf(path);
  const hasKptfile = (folder: string): boolean => states.some((state) => state.has(joinPaths(folder, KPTFILE)));
  return foldersAbove(path).findLast((folder) => isInside(folder, directory) && hasKptfile(folder));
}

/** What a draft of the plain package changes that is not its own: outside the directory, or in a kpt package. */
export function pathsOutsidePlain(
  { own, before, current }: Surroundings,
  { path: directory, revision }: Entry,
): string[] {
  return differingPaths(before, own).filter(
    (path) =>
      !isInside(path, directory) ||
      (!revision.foreign && kptPackageAround(path, directory, before, current) !== undefined),
  );
}

/** Those of `paths` that are a folder of one of `others`, or lie in one of them. */
export function pathsInTheWay(paths: Iterable<string>, others: readonly string[]): string[] {
  const [files, folders] = [new Set(others), new Set(others.flatMap(foldersAbove))];
  return [...paths].filter((path) => folders.has(path) || foldersAbove(path).some((folder) => files.has(folder)));
}

/** The files of a draft that the branch has changed otherwise since it began, or has put a file or a folder in the way of. */
export function clashingPaths({ own, before, current }: Surroundings): string[] {
  const ours = differingPaths(before, own);
  const theirs = differingPaths(before, current).filter((path) => !isSameEntry(own.get(path), current.get(path)));
  const clashing = new Set([...theirs, ...pathsInTheWay(ours, theirs)]);
  return ours.filter((path) => clashing.has(path));
}

/** What a write changes in a state of the repository, from the git root. */
export function changesIn(
  state: Snapshot,
  directory: string,
  { files, paths = [] }: Content,
  reachesPackages = false,
): FileChanges {
  const wanted = [...new Set([...files.keys(), ...paths])].map(
    (name) => [joinPaths(directory, name), files.get(name)] as const,
  );
  const changes = new Map(wanted.filter(([path, file]) => !isSameEntry(file && lazyFile(file), state.get(path))));
  const kept = [...state.keys()].filter((path) => !changes.has(path));
  const [keptFiles, keptFolders] = [new Set(kept), new Set(kept.flatMap(foldersAbove))];
  for (const [path, file] of changes) {
    const name = relativeTo(path, directory);
    if (!reachesPackages && baseNameOf(path) === KPTFILE && !state.has(path))
      throw refusal(name, 'would make its folder a kpt package. Create a package, or add it to the branch with git');
    const around = kptPackageAround(path, directory, state);
    if (!reachesPackages && around !== undefined)
      throw refusal(name, `lies in the package ${relativeTo(around, directory)}. Change it in a draft of that`);
    if (!file) continue;
    if (keptFolders.has(path)) throw refusal(name, 'is a folder. Choose another name');
    if (foldersAbove(path).some((folder) => keptFiles.has(folder)))
      throw refusal(name, 'lies below a file. Choose another name');
  }
  return changes;
}

function refusal(path: string, fault: string): VerandaError {
  return new VerandaError('invalid', 'bad-path', `${JSON.stringify(path)} ${fault}.`, { path });
}
