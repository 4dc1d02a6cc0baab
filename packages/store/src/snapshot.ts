import { createHash } from 'node:crypto';
import {
  bytesOf,
  comparePaths,
  type FileMode,
  type Files,
  isInside,
  isTooLarge,
  joinPaths,
  type PackageFile,
  relativeTo,
  remembered,
} from '@veranda/krm';
import { PackageBudget } from './limits';

/** A file that is read only when it is wanted. Equal ids mean equal content. */
export interface LazyFile {
  readonly id: string;
  readonly mode: FileMode;
  load(): Promise<PackageFile>;
}

/** A whole repository in one state, by path from its root. */
export type Snapshot = ReadonlyMap<string, LazyFile>;

/** New files by path. Undefined deletes. */
export type FileChanges<File = PackageFile> = ReadonlyMap<string, File | undefined>;

/** Bounds what one turn of the event loop reads and hashes. */
const FILES_PER_BATCH = 200;

/** Its id is git's, so a file that is typed back to what is committed counts as unchanged. */
export const lazyFile = remembered((file: PackageFile): LazyFile => {
  const bytes = bytesOf(file);
  const id = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  return { id: file.mode === 'submodule' ? String(file.content) : id, mode: file.mode, load: async () => file };
});

export function snapshotOf(files: Files, folder = ''): Snapshot {
  return withChanges(new Map(), files, folder);
}

/** The paths of `changes` count from `folder`. */
export function withChanges(snapshot: Snapshot, changes: FileChanges, folder = ''): Snapshot {
  const changed = new Map(snapshot);
  for (const [path, file] of changes) {
    if (file) changed.set(joinPaths(folder, path), lazyFile(file));
    else changed.delete(joinPaths(folder, path));
  }
  return changed;
}

export function isSameEntry(a: LazyFile | undefined, b: LazyFile | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function differingPaths(a: Snapshot, b: Snapshot): string[] {
  const paths: string[] = [];
  for (const [path, file] of a) if (!isSameEntry(file, b.get(path))) paths.push(path);
  for (const path of b.keys()) if (!a.has(path)) paths.push(path);
  return paths.sort(comparePaths);
}

/** Those of the paths that lie in `folder`, from there. */
export function pathsWithin(paths: Iterable<string>, folder: string): string[] {
  return [...paths].filter((path) => isInside(path, folder)).map((path) => relativeTo(path, folder));
}

/** Those of the paths that exist, within the limits of a package. They count from `folder`. */
export async function loadFiles(snapshot: Snapshot, paths: Iterable<string>, folder = ''): Promise<Files> {
  const wanted = [...new Set(paths)].sort(comparePaths).flatMap((path) => {
    const file = snapshot.get(joinPaths(folder, path));
    return file ? { path, file } : [];
  });
  const budget = new PackageBudget();
  budget.checkCount(wanted.length);
  const files = new Map<string, PackageFile>();
  for (const batch of batchesOf(wanted)) {
    const loaded = await Promise.all(batch.map(async ({ path, file }) => [path, await loadAt(path, file)] as const));
    for (const [path, file] of loaded) {
      budget.spend(path, file.content.length);
      files.set(path, file);
    }
  }
  return files;
}

/** A file does not know its path, which a refusal must name. */
export function loadAt(path: string, file: LazyFile): Promise<PackageFile> {
  return file.load().catch((error: unknown) => {
    if (isTooLarge(error)) new PackageBudget().spend(path, Number.POSITIVE_INFINITY);
    throw error;
  });
}

export function* batchesOf<T>(items: readonly T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += FILES_PER_BATCH) yield items.slice(at, at + FILES_PER_BATCH);
}
