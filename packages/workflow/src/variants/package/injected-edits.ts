import type { Files } from '@veranda/krm';
import type { Renderer } from '@veranda/render';
import { findOverwrites } from '../../merging/find-overwrites';
import type { OpenMerge } from '../../merging/merge-record';
import { INJECTION, withNewOverwrites } from '../../merging/overwrite';
import { injectionPoints } from './injection';

/**
 * An upgrade's merge, with a conflict for each hand edit of a resource that upstream has made an injection point.
 * `merged` is its outcome, and `filled` the same under the variant.
 */
export async function withInjectedEdits(
  render: Renderer,
  merge: OpenMerge,
  merged: Files,
  filled: Files,
): Promise<OpenMerge> {
  const known = new Set(injectionPoints(merge.sources.local).map(({ type }) => type));
  const paths = injectionPoints(merged).flatMap(({ type, file }) => (known.has(type) ? [] : file));
  if (paths.length === 0) return merge;
  const files = new Map([...merged, ...[...filled].filter(([path]) => paths.includes(path))]);
  const { overwrites } = await findOverwrites(render, merge, { ...(await render(merged)), input: merged, files });
  const injected = overwrites.map((overwrite) => ({ ...overwrite, function: INJECTION, setters: [] }));
  return { ...merge, overwrites: withNewOverwrites(injected, merge.overwrites) };
}
