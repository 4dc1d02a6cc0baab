import { comparePaths, type Files, folderOf, isInside, relativeTo } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { corpusPath } from './requirements';

/** Every top-level package of the real catalogs in the corpus, with its subpackages. */
export function corpusPackages(): { name: string; files: Files }[] {
  const all = [...readFolder(corpusPath('packages'))];
  const folders = all.filter(([path]) => path.endsWith('/Kptfile')).map(([path]) => folderOf(path));
  return folders
    .filter((folder) => !folders.some((other) => isInside(folder, other)))
    .sort(comparePaths)
    .map((name) => ({
      name,
      files: new Map(
        all.filter(([path]) => isInside(path, name)).map(([path, file]) => [relativeTo(path, name), file]),
      ),
    }));
}
