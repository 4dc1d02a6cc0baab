import {
  comparePaths,
  type Files,
  folderOf,
  foldersAbove,
  groupBy,
  isInside,
  isKptfilePath,
  KPTFILE,
  type PackageFile,
} from '@veranda/krm';
import { type Dispute, digest, type Ledger } from '../conflicts/ledger';
import { diffPackages } from '../diff/diff-packages';
import type { Versions } from '../documents/merge-document';
import type { Sides } from '../model';
import { EDITORS, type Editor, mapSides, otherThan } from '../sides';
import { fileTopic } from './merge-opaque-file';

/**
 * Resolves the paths that must come whole from one side: a subpackage that one side deleted and the other edited,
 * and a path that is a file on one side and a folder on the other.
 */
export function settleWholeFolders(
  ledger: Ledger,
  sources: Sides<Files>,
  matches: readonly Versions[],
): Map<string, Editor> {
  const contents = mapSides(sources, contentsByFolder);
  const subpackages = [...sources.base.keys()].filter((path) => isKptfilePath(path) && path !== KPTFILE).map(folderOf);
  const clashes = new Set(
    EDITORS.flatMap((side) => [...sources[side].keys()].filter((path) => contents[otherThan(side)].has(path))),
  );
  const settled = new Map<string, Editor>();
  for (const path of [...new Set([...subpackages, ...clashes])].sort(comparePaths)) {
    if (foldersAbove(path).some((folder) => settled.has(folder))) continue;
    const deleter = EDITORS.find((side) => !contents[side].has(path));
    if (!deleter) continue;
    const parts = mapSides(contents, (folders, side): Files => {
      const paths = folders.get(path) ?? (sources[side].has(path) ? [path] : []);
      return new Map(paths.map((file) => [file, sources[side].get(file) as PackageFile]));
    });
    const edited = (side: Editor): boolean => hasEdits(parts.base, parts[side]);
    const moved = (): boolean => matches.some((match) => match[deleter] && isInside(match.base?.file ?? '', path));
    if (clashes.has(path) ? EDITORS.every(edited) : edited(otherThan(deleter)) && !moved()) {
      settled.set(path, ledger.choose(fileTopic(path), disputeOver(path, parts, clashes.has(path))));
    }
  }
  return settled;
}

function contentsByFolder(files: Files): Map<string, string[]> {
  const pairs = [...files.keys()].flatMap((path) => foldersAbove(path).map((folder) => ({ folder, path })));
  const groups = groupBy(pairs, ({ folder }) => folder);
  return new Map([...groups].map(([folder, group]) => [folder, group.map(({ path }) => path)]));
}

/** Deleting a file or resource agrees with deleting all of them. */
function hasEdits(base: Files, side: Files): boolean {
  const changes = diffPackages(base, side, { comments: true });
  return changes.some(({ change, path, aspect }) => change !== 'removed' || (path.length > 0 && !aspect));
}

function disputeOver(path: string, parts: Sides<Files>, isClash: boolean): Dispute {
  const names = mapSides(parts, (files) => [...files.keys()].sort(comparePaths));
  const sides = mapSides(names, (all) => ({ present: all.length > 0, text: all.join('\n'), place: null }));
  const digests = mapSides(names, (all, side) => all.map((name) => digest(parts[side].get(name)?.content ?? '')));
  const detail = digest(JSON.stringify(digests));
  if (!isClash) {
    return { kind: 'subpackage', values: mapSides(names, (all) => (all.length > 0 ? all : undefined)), sides, detail };
  }
  const values = mapSides(parts, (files) => (files.size === 0 ? undefined : files.has(path) ? 'file' : 'folder'));
  return { kind: 'location', aspect: 'shape', values, sides, detail };
}
