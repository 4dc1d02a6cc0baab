import { VerandaError } from '@veranda/krm';
import { isObjectId } from '../address/ref-name';
import type { Clone } from '../git/clone';
import { noteOf } from '../git/messages';
import { ownCommits } from './history';
import type { Entry, Listing } from './listing';

/** A `Baseline` by tree ids. */
export interface BaselineTrees {
  readonly began: string | undefined;
  readonly current: string | undefined;
  readonly stale: boolean;
  readonly mark: string;
}

export async function baselineOf(clone: Clone, listing: Listing, draft: Entry): Promise<BaselineTrees> {
  const { tip, ancestry } = listing;
  const treeAt = async (commit: string | undefined): Promise<string | undefined> =>
    (await clone.objects.folderAt(commit, draft.path))?.id;
  const start = tip && (await ancestry.forkPoint(tip, draft.revision.lock.commit));
  const [began, current] = await Promise.all([treeAt(start), treeAt(tip)]);
  const numbered = listing.numbered(draft.revision.package);
  const latest = numbered.at(-1);
  const number = latest?.revision.revision ?? 0;
  const stale = began !== current && current !== draft.tree;

  // A release tagged on another branch, or on none, leaves this branch as it was, yet the draft would supersede it.
  const isElsewhere =
    latest !== undefined &&
    ![current, draft.tree].includes(latest.tree) &&
    !(await ancestry.reaches(tip, latest.revision.lock.commit));
  const seen = isElsewhere ? ((await seenBy(clone, tip, draft)) ?? number) : number;
  // If both moved, the draft catches up with the branch first and is then stale once more.
  if (stale || seen >= number) return { began, current, stale, mark: `${tip}-${Math.min(seen, number)}` };
  const lastSeen = numbered.findLast(({ revision }) => revision.revision <= seen);
  return { began: lastSeen?.tree ?? began, current: latest?.tree, stale: true, mark: `${tip}-${number}` };
}

/** The commit of the branch, and the published number, that a baseline's mark stands for. */
export async function readMark(
  clone: Clone,
  { tip, ancestry }: Listing,
  mark: string,
): Promise<{ commit: string; seen: number }> {
  const [, commit = '', seen] = /^(\w+)-(\d{1,15})$/.exec(mark) ?? [];
  const isKnown = isObjectId(commit) && (await clone.objects.find(commit))?.type === 'commit';
  if (isKnown && (await ancestry.reaches(tip, commit))) return { commit, seen: Number(seen) };
  const message = 'What the draft caught up with is not on the branch. Compare it with the published package again.';
  throw new VerandaError('conflict', 'stale-draft', message);
}

/** Undefined for a draft that another tool began, which records no such thing. */
async function seenBy(clone: Clone, tip: string | undefined, draft: Entry): Promise<number | undefined> {
  const commits = await ownCommits(clone, draft.revision.lock.commit, tip, draft.path);
  return commits.map(({ message }) => noteOf(message)?.seen).find((seen) => seen !== undefined);
}
