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

/** What lies at a path, where the root is the empty string. Only what a build names is ever asked for. */
export type Tree = (path: string) => Promise<PackageFile | 'folder' | undefined>;

const MOST_LINKS = 40;

export function treeOf(files: Files): Tree {
  const folders = new Set(['']);
  for (const path of files.keys()) {
    for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
  }
  return async (path) => files.get(path) ?? (folders.has(path) ? 'folder' : undefined);
}

/** A tree in which one folder holds other files, such as its rendered ones. */
export function withFolder(tree: Tree, folder: string, files: Files): Tree {
  const inner = treeOf(files);
  return (path) => (isInside(path, folder) ? inner(relativeTo(path, folder)) : tree(path));
}

/** Following a name asks for the same paths again and again, and each answer may cost a read or a call to git. */
export function remembering(tree: Tree): Tree {
  const answers = new Map<string, ReturnType<Tree>>();
  return (path) => {
    const answer = answers.get(path) ?? tree(path);
    answers.set(path, answer);
    return answer;
  };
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
