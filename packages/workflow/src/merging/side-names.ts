import type { Conflict, SideNames, Sides } from '@veranda/merge';
import type { OpenMerge } from './merge-record';

/** How sentences about a conflict refer to its sides. */
export const SIDE_NAMES: Record<OpenMerge['kind'], { upstream: string; local: string }> = {
  upgrade: { upstream: 'upstream', local: 'this site' },
  'concurrent-edit': { upstream: 'the first save', local: 'the second save' },
  'stale-draft': { upstream: 'the published revision', local: 'this draft' },
  'roll-back': { upstream: 'the roll back', local: 'a later change' },
  'pushed-edit': { upstream: 'the pipeline', local: 'a push with git' },
  promotion: { upstream: 'the promoted change', local: 'this environment' },
  'bulk-edit': { upstream: 'the edit', local: 'this package' },
};

const SAVED_BY = 'Saved by ';

/** Both savers, and anyone else, may open a concurrent edit, so its sides go by their authors. */
export function authorsOf({ kind, labels, trails, authors }: OpenMerge, conflictId = ''): SideNames | undefined {
  if (kind !== 'concurrent-edit' || !('by' in trails.local)) return undefined;
  const [upstream, local] = [authors[conflictId] ?? labels.upstream.replace(SAVED_BY, ''), trails.local.by.name];
  return upstream === local
    ? { upstream: `${upstream} (first save)`, local: `${local} (second save)` }
    : { upstream, local };
}

export function withAuthors(merge: OpenMerge, conflict: Conflict): Conflict {
  const authors = authorsOf(merge, conflict.id);
  return authors ? { ...conflict, authors } : conflict;
}

/** What each side is, in words that are true for every reader. */
export function sideLabels(merge: OpenMerge): Sides<string> {
  const authors = authorsOf(merge);
  if (!authors) return merge.labels;
  return { base: 'Before both saves', upstream: SAVED_BY + authors.upstream, local: SAVED_BY + authors.local };
}
