import { comparePaths, type Files, foldersAbove, KPTFILE, type PackageFile, sameFiles } from '@veranda/krm';
import { Ledger } from '../conflicts/ledger';
import { schemasOf } from '../documents/schemas';
import type { Merger } from '../fields/spot';
import type { MergeOptions, MergeResult, Sides } from '../model';
import { EDITORS, mapSides } from '../sides';
import { withEntriesOfChoices } from './kustomization-entries';
import { mergeDataFiles } from './merge-data-files';
import { fileTopic, mergeOpaqueFile } from './merge-opaque-file';
import { type Survey, survey } from './survey';
import { settleWholeFolders } from './whole-folders';

/** Each level of YAML inside a string is merged once for either side, so deeper ones go by lines. */
const MAX_EMBEDDING = 3;

/** Brings the changes from base to upstream into local. What both changed differently is a conflict. */
export function mergePackages(sources: Sides<Files>, options: MergeOptions = {}): MergeResult {
  return mergeAtDepth(0, sources, options);
}

function mergeAtDepth(depth: number, sources: Sides<Files>, options: MergeOptions): MergeResult {
  const ledger = new Ledger(options);
  if (sameFiles(sources.base, sources.upstream)) return { files: sources.local, ...ledger.close() };
  const whole = survey(keepingRootKptfile(ledger, sources), ledger.isCoarse);
  const settled = settleWholeFolders(ledger, whole.sources, whole.matches);
  const ownerOf = (path: string): string | undefined =>
    [path, ...foldersAbove(path)].map((folder) => settled.get(folder)).find(Boolean);
  const without = (files: Files): Files => new Map([...files].filter(([path]) => !ownerOf(path)));
  const files = [
    ...mergeFiles(
      ledger,
      depth,
      settled.size === 0 ? whole : survey(mapSides(whole.sources, without), ledger.isCoarse),
    ),
    ...EDITORS.flatMap((side) =>
      settled.size === 0 ? [] : [...sources[side]].filter(([path]) => ownerOf(path) === side),
    ),
  ];
  const findings = ledger.close();
  const listed = [...withEntriesOfChoices(new Map(files), sources, findings.conflicts)];
  return { files: new Map(listed.sort(([a], [b]) => comparePaths(a, b))), ...findings };
}

/** The root Kptfile says where the package came from, so it cannot go because upstream's did. */
function keepingRootKptfile(ledger: Ledger, sources: Sides<Files>): Sides<Files> {
  const kptfile = sources.base.get(KPTFILE);
  if (!kptfile || sources.upstream.has(KPTFILE) || !sources.local.has(KPTFILE)) return sources;
  ledger.notice(fileTopic(KPTFILE), 'Upstream no longer has a Kptfile. The local one is kept.');
  return { ...sources, upstream: new Map(sources.upstream).set(KPTFILE, kptfile) };
}

function mergeFiles(
  ledger: Ledger,
  depth: number,
  { sources, changed, readings, matches }: Survey,
): [string, PackageFile][] {
  const { base, upstream, local } = sources;
  const merged = new Set([...changed.data, ...changed.opaque]);
  const merger: Merger = {
    ledger,
    schemaAt: schemasOf([base, upstream, local]),
    mergeEmbedded: depth < MAX_EMBEDDING ? (texts, options) => mergeAtDepth(depth + 1, texts, options) : undefined,
  };
  return [
    ...[...local].filter(([path]) => !merged.has(path)),
    ...mergeDataFiles(merger, { sources, readings, paths: changed.data, matches }),
    ...changed.opaque.flatMap((path): [string, PackageFile][] => {
      const file = mergeOpaqueFile(ledger, sources, path);
      return file ? [[path, file]] : [];
    }),
  ];
}
