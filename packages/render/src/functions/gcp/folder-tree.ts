import { type FieldPath, formatPath, getField, isMap, listAt, mapAt, type Value, valueAt } from '@veranda/krm';
import { FunctionError, type Item } from '../../toolkit/contract';

/** Subtrees and layers are shared, not copied, so a tree may be far larger than its objects. */
export interface FolderNode {
  readonly name: string;
  /** Where the name is written in the hierarchy. */
  readonly path: FieldPath;
  readonly children: readonly FolderNode[];
}

export const MOST_FOLDERS = 10_000;

export function tooManyFolders(hierarchy: Item): FunctionError {
  const message = `This hierarchy has more than ${MOST_FOLDERS.toLocaleString('en')} folders. Split it.`;
  return new FunctionError(message, hierarchy.at('spec', 'config'));
}

/** From v1alpha2: names, maps from a name to its children, and `$subtree` references. */
export function readTree(hierarchy: Item, written: Value): readonly FolderNode[] {
  const subtrees = new Map<Value, readonly FolderNode[]>();
  const read = (value: Value | undefined, path: FieldPath): readonly FolderNode[] => {
    if (value === null || value === undefined) return [];
    if (typeof value === 'string') return [{ name: value, path, children: [] }];
    const nodes: FolderNode[] = [];
    for (const [step, child] of Array.isArray(value) ? value.entries() : isMap(value) ? Object.entries(value) : []) {
      const at = [...path, step];
      if (typeof step === 'number') nodes.push(...read(child, at));
      else if (step === '$subtree') nodes.push(...subtree(child, at));
      else nodes.push({ name: step, path: at, children: read(child, at) });
      if (nodes.length > MOST_FOLDERS) throw tooManyFolders(hierarchy);
    }
    return nodes;
  };
  const subtree = (name: Value, path: FieldPath): readonly FolderNode[] => {
    const nodes = subtrees.get(name);
    if (nodes) return nodes;
    const message = `There is no subtree \`${name}\`. Define it in \`spec.subtrees\`, above any subtree that uses it.`;
    throw new FunctionError(message, hierarchy.at(...path));
  };
  for (const [name, value] of Object.entries(mapAt(written, 'spec', 'subtrees') ?? {})) {
    subtrees.set(name, read(value, ['spec', 'subtrees', name]));
  }
  return read(valueAt(written, ['spec', 'config']), ['spec', 'config']);
}

/** In v1alpha1, each name of a layer holds all the names of the next. */
export function readLayers(hierarchy: Item, written: Value): readonly FolderNode[] {
  return listAt(written, 'spec', 'layers').reduceRight<readonly FolderNode[]>((children, layer) => {
    const path = ['spec', 'config', String(layer)];
    const names = getField(valueAt(written, ['spec', 'config']), String(layer));
    if (!Array.isArray(names) || !names.every((name) => typeof name === 'string')) {
      throw new FunctionError(`\`${formatPath(path)}\` must list the names of that layer.`, hierarchy.at(...path));
    }
    return names.map((name, index) => ({ name, path: [...path, index], children }));
  }, []);
}
