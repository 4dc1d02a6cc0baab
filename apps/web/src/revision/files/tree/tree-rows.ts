import {
  baseNameOf,
  comparePaths,
  firstLineOf,
  folderOf,
  foldersAbove,
  identityOf,
  isDataPath,
  nameOrPrefix,
  readResources,
} from '@veranda/krm';
import { hasWords } from '../../../ui/words';

export interface Row {
  readonly key: string;
  readonly type: 'folder' | 'file' | 'resource';
  readonly path: string;
  readonly name: string;
  readonly depth: number;
  readonly expanded?: boolean;
  /** For a resource. */
  readonly kind?: string;
  readonly line?: number;
}

interface TreeState {
  readonly query: string;
  readonly openPath: string | undefined;
  readonly isOpen: (folder: string) => boolean;
}

/** Folders and files, with the resources of the open file. A search lists the files and resources that match. */
export function treeRows(
  files: readonly { path: string; text?: string }[],
  { query, openPath, isOpen }: TreeState,
): Row[] {
  const isSearch = query.trim() !== '';
  const isShut = (folder: string): boolean => !isSearch && !isOpen(folder);
  const rows: Row[] = [];
  const listed = new Set<string>();
  for (const { path, text } of files.toSorted((a, b) => filesFirst(a.path, b.path))) {
    const all = text !== undefined && (isSearch || path === openPath) ? resourceRows(path, text) : [];
    const resources = all.filter(({ kind, name }) => hasWords(`${kind}/${name}`, query));
    if (resources.length === 0 && !hasWords(path, query)) continue;
    const folders = foldersAbove(path).reverse();
    const shutAt = folders.findIndex(isShut);
    for (const folder of shutAt < 0 ? folders : folders.slice(0, shutAt + 1)) {
      if (!listed.has(folder))
        rows.push({ ...rowAt(folder), key: `${folder}/`, type: 'folder', expanded: !isShut(folder) });
      listed.add(folder);
    }
    if (shutAt < 0) rows.push({ ...rowAt(path), key: path, type: 'file' }, ...resources);
  }
  return rows;
}

function rowAt(path: string): Pick<Row, 'path' | 'name' | 'depth'> {
  return { path, name: baseNameOf(path), depth: path.split('/').length - 1 };
}

function resourceRows(path: string, text: string): Row[] {
  const depth = rowAt(path).depth + 1;
  return (isDataPath(path) ? readResources(path, text).resources : []).map((resource) => {
    const identity = identityOf(resource.value);
    const [kind, name, line] = [identity.kind, nameOrPrefix(identity), firstLineOf(resource)];
    return { key: `${path}\n${line}`, type: 'resource', path, name, kind, line, depth };
  });
}

/** A package's own files come before its subpackages. */
function filesFirst(a: string, b: string): number {
  return comparePaths(folderOf(a), folderOf(b)) || comparePaths(a, b);
}
