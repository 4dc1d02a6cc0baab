import { comparePaths, type FileMode, type Files, fileFromBytes, type PackageFile, VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { PackageBudget } from '../limits';
import type { Objects } from './objects';

interface Leaf {
  readonly path: string;
  readonly id: string;
  readonly mode: FileMode;
}

/** Bounds what is in memory before the size limit is next checked. */
const FILES_PER_BATCH = 16;

/**
 * The files that someone still holds, by mode and id. Sites share most files, and so do the versions of a package. As
 * one object, each is read once and keeps what was worked out from it.
 */
export type FilesInUse = LRUCache<string, { readonly file: WeakRef<PackageFile>; readonly size: number }>;

export function filesInUse(): FilesInUse {
  return new LRUCache({ max: 20_000 });
}

export async function readTreeFiles(objects: Objects, tree: string, inUse: FilesInUse): Promise<Files> {
  const budget = new PackageBudget();
  const leaves = await listLeaves(objects, tree, budget);
  const read = async ({ path, id, mode }: Leaf): Promise<[string, PackageFile]> => {
    if (mode === 'submodule') return [path, { content: id, mode }];
    const known = inUse.get(mode + id);
    const shared = known?.file.deref();
    if (known && shared) {
      budget.spend(path, known.size);
      return [path, shared];
    }
    const { size, content } = await objects.get(id);
    budget.spend(path, size);
    // Another tree of the same batch may have it too.
    const file =
      inUse.get(mode + id)?.file.deref() ??
      fileFromBytes(new Uint8Array(content.buffer, content.byteOffset, size), mode);
    inUse.set(mode + id, { file: new WeakRef(file), size });
    return [path, file];
  };
  const files: [string, PackageFile][] = [];
  for (let at = 0; at < leaves.length; at += FILES_PER_BATCH) {
    files.push(...(await Promise.all(leaves.slice(at, at + FILES_PER_BATCH).map(read))));
  }
  return new Map(files);
}

async function listLeaves(objects: Objects, root: string, budget: PackageBudget): Promise<Leaf[]> {
  const leaves: Leaf[] = [];
  for (let level = [{ prefix: '', id: root }]; level.length > 0; ) {
    const folders = await Promise.all(level.map(async ({ prefix, id }) => ({ prefix, tree: await objects.tree(id) })));
    level = [];
    for (const { prefix, tree } of folders) {
      for (const { name, id, mode, isExact } of tree.entries) {
        if (!isExact) throw badName(prefix + name);
        if (mode === 'folder') level.push({ prefix: `${prefix}${name}/`, id });
        else leaves.push({ path: prefix + name, id, mode });
        // A folder still to be entered holds at least one file.
        budget.checkCount(leaves.length + level.length);
      }
    }
  }
  return leaves.sort((a, b) => comparePaths(a.path, b.path));
}

function badName(path: string): VerandaError {
  return new VerandaError('invalid', 'bad-path', `The name of ${JSON.stringify(path)} is not UTF-8. Rename it in git.`);
}
