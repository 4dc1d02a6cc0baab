import { remembered } from '@veranda/krm';
import type { Objects } from '../git/objects';
import { memo } from '../memo';

/** By tree, so a new commit costs only the folders that it changed, and the approvals of one push share a search. */
const searches = remembered((_objects: Objects) =>
  memo<readonly string[]>({ bytes: 4 * 2 ** 20, sizeOf: (paths) => paths.join().length }),
);

/** The paths of the files and folders below a tree that have a name. */
export function findNamed(objects: Objects, tree: string, wanted: string): Promise<readonly string[]> {
  return searches(objects)(`${tree} ${wanted}`, async () => {
    const below = (await objects.tree(tree)).entries.map(async ({ id, name, mode }) => {
      if (name === wanted) return [name];
      return mode === 'folder' ? (await findNamed(objects, id, wanted)).map((path) => `${name}/${path}`) : [];
    });
    return (await Promise.all(below)).flat();
  });
}
