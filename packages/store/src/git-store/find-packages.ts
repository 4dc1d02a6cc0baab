import {
  CHART_FILE,
  isDataPath,
  isKustomizationPath,
  joinPaths,
  MOST_STEERING_BYTES,
  seemsToHoldResources,
} from '@veranda/krm';
import type { Objects } from '../git/objects';
import type { Tree, TreeEntry } from '../git/tree';

export interface PackageFolder {
  readonly tree: string;
  readonly kptfile: string;
}

/** A folder that was searched: a package, or the folders below it by name. */
export interface Searched {
  readonly id: string;
  readonly package?: PackageFolder;
  readonly children: ReadonlyMap<string, Searched>;
  /** Its own files that may be configuration. */
  readonly candidates?: readonly TreeEntry[];
}

/** Lists keep every Kptfile in memory. A package with a larger one is listed with an empty text. */
const MAX_LISTED_KPTFILE = MOST_STEERING_BYTES;

export async function packageIn(objects: Objects, tree: Tree | undefined): Promise<PackageFolder | undefined> {
  const entry = tree?.entries.find(({ name, mode }) => name === 'Kptfile' && ['regular', 'executable'].includes(mode));
  if (!tree || !entry) return undefined;
  const { size, content } = await objects.get(entry.id);
  return { tree: tree.id, kptfile: size > MAX_LISTED_KPTFILE ? '' : content.toString() };
}

/** Walks down as Porch does, stopping at each Kptfile. Only folders that differ from `earlier` are read. */
export async function searchFolder(objects: Objects, id: string, earlier: Searched | undefined): Promise<Searched> {
  if (earlier?.id === id) return earlier;
  const tree = await objects.tree(id);
  const found = await packageIn(objects, tree);
  if (found) return { id, package: found, children: new Map() };
  const children = tree.entries
    .filter(({ mode, isExact }) => mode === 'folder' && isExact)
    .map(async ({ id, name }) => [name, await searchFolder(objects, id, earlier?.children.get(name))] as const);
  const candidates = tree.entries.filter(
    ({ mode, name }) => mode !== 'folder' && mode !== 'submodule' && isDataPath(name) && !name.startsWith('.'),
  );
  return { id, candidates, children: new Map(await Promise.all(children)) };
}

export function packagesOf(folder: Searched, path: string): (PackageFolder & { readonly path: string })[] {
  if (folder.package) return [{ ...folder.package, path }];
  return [...folder.children].flatMap(([name, child]) => packagesOf(child, joinPaths(path, name)));
}

const verdicts = new WeakMap<Searched, boolean>();

/** Whether something that can be deployed lies outside the packages. It stops at the first find. */
export async function holdsPlainTarget(objects: Objects, folder: Searched): Promise<boolean> {
  const search = async (): Promise<boolean> => {
    const { candidates = [], children } = folder;
    if (candidates.some(({ name }) => isKustomizationPath(name) || name === CHART_FILE)) return true;
    for (const { id } of candidates) if (seemsToHoldResources((await objects.get(id)).content.toString())) return true;
    for (const [name, child] of children)
      if (!name.startsWith('.') && (await holdsPlainTarget(objects, child))) return true;
    return false;
  };
  const verdict = verdicts.get(folder) ?? (await search());
  verdicts.set(folder, verdict);
  return verdict;
}
