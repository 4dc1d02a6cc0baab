import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { fileFromBytes, joinPaths, messageOf, VerandaError } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { remembering, type Tree } from './tree';

/** All that lies below `root` on this machine. Each path is read when it is first asked for. */
export function diskTree(root: string): Tree {
  const pathsIn = async (folder: string): Promise<string[]> =>
    (await entryAt(join(root, folder))) === 'folder'
      ? [...readFolder(join(root, folder)).keys()].map((path) => joinPaths(folder, path))
      : [];
  return remembering((path) => entryAt(join(root, path)), pathsIn);
}

async function entryAt(location: string): ReturnType<Tree> {
  try {
    const stats = lstatSync(location, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) return 'folder';
    if (!stats.isSymbolicLink()) return fileFromBytes(readFileSync(location));
    return { mode: 'symlink', content: relative(dirname(location), realpathSync(location)).replaceAll(sep, '/') };
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw new VerandaError('invalid', 'unreadable-file', `It cannot be read: ${messageOf(error)}`);
  }
}
