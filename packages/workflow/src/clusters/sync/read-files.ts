import { type Compute, folderOf, foldersAbove, isInside, isKustomizationPath, joinPaths, KPTFILE } from '@veranda/krm';
import { mayBeInGit } from '@veranda/kustomize';
import type { Snapshot } from '@veranda/store';
import { inputsInUse, RepositoryLayout, type SourceUse } from '@veranda/targets';

/** What a tool reads at one commit. */
export interface ReadFiles {
  /** By path, a text that is equal for equal files. */
  readonly files: ReadonlyMap<string, string>;
  /** The kpt packages that it reads from, each with the files elsewhere that its kustomizations build on. */
  readonly packages: ReadonlyMap<string, readonly string[]>;
  /** The remote bases that its kustomizations name, which the tool fetches whatever the commit. */
  readonly bases: readonly { readonly file: string; readonly address: string }[];
}

export async function readFilesIn(snapshot: Snapshot, use: SourceUse, compute: Compute): Promise<ReadFiles> {
  const layout = await RepositoryLayout.of(snapshot, compute);
  const inputs = await inputsInUse(layout, use, compute);
  const packages = new Map<string, Set<string>>();
  for (const path of inputs) {
    for (const folder of ['', ...foldersAbove(path)].filter((it) => snapshot.has(joinPaths(it, KPTFILE)))) {
      const borrowed = packages.get(folder) ?? new Set();
      packages.set(folder, borrowed);
      if (!isKustomizationPath(path)) continue;
      for (const input of layout.inputsOf(folderOf(path))) if (!isInside(input, folder)) borrowed.add(input);
    }
  }
  const bases = inputs
    .filter(isKustomizationPath)
    .flatMap((file) =>
      (layout.factsOf(file).named?.references ?? [])
        .filter(({ role, location }) => (role === 'base' || role === 'component') && mayBeInGit(location))
        .map(({ location }) => ({ file, address: location })),
    );
  return {
    bases,
    files: new Map(inputs.map((path) => [path, `${snapshot.get(path)?.mode} ${snapshot.get(path)?.id}`])),
    packages: new Map([...packages].map(([folder, borrowed]) => [folder, [...borrowed]])),
  };
}

/** Tells whether two readings differ at all, or in what decides the output of the package in a folder. */
export function differenceOf(a: ReadFiles, b: ReadFiles): (folder: string | undefined) => boolean {
  const paths = [...a.files.keys(), ...b.files.keys()];
  return effectOf(new Set(paths.filter((it) => a.files.get(it) !== b.files.get(it))), b, a);
}

/** Tells whether there are any such files, or any that decide the output of the package in a folder. */
export function effectOf(
  files: ReadonlySet<string>,
  now: ReadFiles,
  then = now,
): (folder: string | undefined) => boolean {
  const owners = [...files].map((path) =>
    ['', ...foldersAbove(path)].filter((folder) => then.packages.has(folder) || now.packages.has(folder)),
  );
  // A file of no package may be a kustomization that changes them all.
  const isShared = owners.some((folders) => folders.length === 0);
  const changed = new Set(owners.flat());
  return (folder) =>
    folder === undefined
      ? files.size > 0
      : isShared || changed.has(folder) || (now.packages.get(folder) ?? []).some((path) => files.has(path));
}
