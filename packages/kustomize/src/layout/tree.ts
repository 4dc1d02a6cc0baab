import {
  bytesOf,
  type Files,
  folderOf,
  isInside,
  joinPaths,
  type PackageFile,
  relativeTo,
  VerandaError,
} from '@veranda/krm';
import { batchesOf, type LazyFile, loadAt, PackageBudget } from '@veranda/store';
import type { Checkout } from '../sources/remotes';

/** What lies at a path, where the root is the empty string. Only what a build names is ever asked for. */
export interface Tree {
  (path: string): Promise<PackageFile | 'folder' | undefined>;
  /** The paths of all files below a folder, from the root. */
  pathsIn(folder: string): Promise<readonly string[]>;
}

type Lookup = (path: string) => ReturnType<Tree>;

const MOST_LINKS = 40;

/** All folders that hold some paths, at any depth. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set(['']);
  for (const path of paths) {
    for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
  }
  return folders;
}

export function treeOf(
  files: ReadonlyMap<string, PackageFile | LazyFile>,
  folders: ReadonlySet<string> = foldersOf(files.keys()),
): Tree {
  const lookup: Lookup = async (path) => {
    const file = files.get(path) ?? (folders.has(path) ? 'folder' : undefined);
    return typeof file === 'object' && 'load' in file ? loadAt(path, file) : file;
  };
  return Object.assign(lookup, {
    pathsIn: async (folder: string) => [...files.keys()].filter((path) => isInside(path, folder)),
  });
}

/** A tree in which one folder holds other files, such as its rendered ones. */
export function withFolder(tree: Tree, folder: string, files: Files): Tree {
  const inner = treeOf(files);
  const lookup: Lookup = (path) => (isInside(path, folder) ? inner(relativeTo(path, folder)) : tree(path));
  const pathsIn = async (at: string): Promise<string[]> => [
    ...(await tree.pathsIn(at)).filter((path) => !isInside(path, folder)),
    ...[...files.keys()].map((path) => joinPaths(folder, path)).filter((path) => isInside(path, at)),
  ];
  return Object.assign(lookup, { pathsIn });
}

/** Following a name asks for the same paths again and again, and each answer may cost a read or a call to git. */
export function remembering(lookup: Lookup, pathsIn: Tree['pathsIn']): Tree {
  const answers = new Map<string, ReturnType<Tree>>();
  const remember: Lookup = (path) => {
    const answer = answers.get(path) ?? lookup(path);
    answers.set(path, answer);
    return answer;
  };
  return Object.assign(remember, { pathsIn });
}

export function treeOfCheckout({ entryAt, snapshot }: Checkout): Tree {
  return remembering(entryAt, async (folder) =>
    [...(await snapshot()).keys()].filter((path) => isInside(path, folder)),
  );
}

/** All that lies in a folder, by paths from there. Links are followed, as Helm follows them, but only inside the tree. */
export async function filesIn(tree: Tree, folder: string, links = { left: MOST_LINKS }): Promise<Files> {
  const real = await realPath(tree, '', folder, links);
  const paths = await tree.pathsIn(real);
  const budget = new PackageBudget();
  budget.checkCount(paths.length);
  const files = new Map<string, PackageFile>();
  for (const batch of batchesOf(paths)) {
    const entries = await Promise.all(batch.map(tree));
    for (const [at, path] of batch.entries()) {
      const written = entries[at];
      const isLink = typeof written === 'object' && written.mode === 'symlink';
      const entry = isLink ? await tree(await realPath(tree, '', path, { left: MOST_LINKS })) : written;
      const found = entry === 'folder' ? await filesIn(tree, path, links) : entry ? [['', entry] as const] : [];
      for (const [name, file] of found) {
        budget.spend(path, file.content.length);
        files.set(joinPaths(relativeTo(path, real), name), file);
      }
    }
  }
  return files;
}

export function leavesRoot(path: string): boolean {
  return path === '..' || path.startsWith('../');
}

/** Where a relative path really leads. Links are followed here, inside the tree, so that none is ever put on disk. */
export async function realPath(
  tree: Tree,
  folder: string,
  relative: string,
  links = { left: MOST_LINKS },
): Promise<string> {
  const path = joinPaths(folder, relative);
  if (leavesRoot(path) || /^([\\/]|[a-z]:[\\/])/i.test(relative)) {
    const remedy = 'Copy it in, or name it by its git address.';
    throw new VerandaError('invalid', 'outside-package', `It lies outside the package or repository. ${remedy}`);
  }
  let real = '';
  for (const name of path.split('/')) {
    const parent = real;
    real = joinPaths(parent, name);
    const entry = await tree(real);
    if (typeof entry !== 'object') continue;
    if (entry.mode === 'submodule') {
      const message = `${real} is a submodule, and those are not fetched. Name its repository as a remote base.`;
      throw new VerandaError('invalid', 'submodule', message);
    }
    if (entry.mode !== 'symlink') continue;
    if (--links.left < 0) throw new VerandaError('invalid', 'link-loop', `The link ${real} leads round in a circle.`);
    real = await realPath(tree, parent, new TextDecoder().decode(bytesOf(entry)), links);
  }
  return real;
}
