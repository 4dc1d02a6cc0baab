import { type Files, fingerprint, foldersAbove, KPTFILE, type UpdateStrategy } from '@veranda/krm';
import { diffPackages } from './diff/diff-packages';
import type { Change, MergeOptions, MergeResult, Sides, StrategyResult } from './model';
import { mergePackages } from './package/merge-packages';
import { mapSides } from './sides';

/** Updates a package by one of kpt's strategies, and says which local edits that costs. */
export function mergeWithStrategy(
  strategy: UpdateStrategy,
  sources: Sides<Files>,
  options: MergeOptions = {},
): StrategyResult {
  if (strategy === 'fast-forward') return fastForward(sources);
  if (strategy === 'force-delete-replace') return withDiscarded(replace(sources), sources);
  if (strategy === 'copy-merge') return withDiscarded(copyOver(sources, options), sources);
  const result = mergePackages(sources, options);
  const overridden = result.conflicts.some(({ resolution }) => resolution || options.prefer === 'upstream');
  return overridden ? withDiscarded(result, sources) : { ...result, discarded: [] };
}

function fastForward(sources: Sides<Files>): StrategyResult {
  const edits = localEdits(sources);
  if (edits.length === 0) return { ...replace(sources), discarded: [] };
  const count = edits.length === 1 ? 'a local edit' : `${edits.length} local edits`;
  const refusal = `This package has ${count}, so it cannot be fast-forwarded. Use resource-merge to keep local edits.`;
  return { files: sources.local, conflicts: [], notices: [], discarded: edits, refusal };
}

/** Upstream's files. With local as its own base, the Kptfile keeps nothing but its name and origin. */
function replace({ upstream, local }: Sides<Files>): MergeResult {
  return withMergedKptfile(upstream, { base: local, upstream, local }, {});
}

function copyOver(sources: Sides<Files>, options: MergeOptions): MergeResult {
  const { base, upstream, local } = sources;
  const folders = new Set([...upstream.keys()].flatMap(foldersAbove));
  const isInTheWay = (path: string): boolean => folders.has(path) || foldersAbove(path).some((up) => upstream.has(up));
  const localOnly = [...local].filter(([path]) => !base.has(path) && !isInTheWay(path));
  return withMergedKptfile(new Map([...localOnly, ...upstream]), sources, options);
}

function withMergedKptfile(files: Files, sources: Sides<Files>, options: MergeOptions): MergeResult {
  const kptfiles = mapSides(sources, (all) => new Map([...all].filter(([path]) => path === KPTFILE)));
  const merged = mergePackages(kptfiles, options);
  return { ...merged, files: new Map([...files, ...merged.files]) };
}

function localEdits({ base, local }: Sides<Files>): Change[] {
  return diffPackages(base, local, { comments: true });
}

/** A merge that prefers local holds every local edit, so what is lost is whatever the result lacks of it. */
function withDiscarded(result: MergeResult, sources: Sides<Files>): StrategyResult {
  const keyOf = ({ file, resource, path, aspect, change }: Change): string =>
    fingerprint([file, resource, [...path], aspect ?? null, change]);
  const asEdited = new Map(localEdits(sources).map((edit) => [keyOf(edit), edit]));
  const lost = diffPackages(result.files, mergePackages(sources).files, { comments: true });
  return { ...result, discarded: lost.map((change) => asEdited.get(keyOf(change)) ?? { ...change, place: null }) };
}
