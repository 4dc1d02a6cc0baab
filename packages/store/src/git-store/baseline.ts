import { VerandaError } from '@veranda/krm';
import { z } from 'zod';
import { isObjectId } from '../address/ref-name';
import type { Clone } from '../git/clone';
import type { Commit } from '../git/commit';
import { annotationsOf, noteOf } from '../git/messages';
import { revisionName } from '../revision-name';
import { isUnpublished } from '../rules';
import { type DraftCommits, draftCommits, isCatchUp } from './draft-commits';
import type { Entry, Listing } from './listing';

/** A `Baseline` by tree ids. */
export interface BaselineTrees {
  readonly began: string | undefined;
  readonly current: string | undefined;
  readonly stale: boolean;
  readonly commits: DraftCommits;
}

const named = z.object({ name: z.string() }).optional();
const sourcedTask = z.object({
  edit: z.object({ sourceRef: named }).optional(),
  upgrade: z.object({ localPackageRevisionRef: named }).optional(),
});

export async function baselineOf(clone: Clone, listing: Listing, draft: Entry): Promise<BaselineTrees> {
  const treeAt = async (commit: string | undefined): Promise<string | undefined> =>
    (await clone.objects.folderAt(commit, draft.path))?.id;
  const commits = await draftCommits(clone, listing, draft);
  const [atBase, current] = await Promise.all([treeAt(commits.base), treeAt(listing.tip)]);
  const began = (atBase && (await olderSource(listing, draft, commits, atBase))) ?? atBase;
  return { began, current, stale: began !== current && current !== draft.tree, commits };
}

/**
 * Porch copies a tag onto the branch's tip, whatever the branch has gained since that tag. Such a draft is a change
 * against the tag. One whose note names its branch began from what that branch held.
 */
async function olderSource(
  listing: Listing,
  { path, revision }: Entry,
  { own, base }: DraftCommits,
  atBase: string,
): Promise<string | undefined> {
  const first = own.at(-1);
  if (!first || own.some(isCatchUp) || noteOf(first.message)?.branch !== undefined) return undefined;
  const name = sourceNamedBy(first, path);
  const source = listing
    .ofPackage(revision.package)
    .find(({ revision: it }) => !isUnpublished(it) && !it.onBranch && name?.endsWith(revisionName('', it)));
  if (!source || source.tree === atBase) return undefined;
  return (await listing.ancestry.reaches(base, source.revision.lock.commit)) ? source.tree : undefined;
}

function sourceNamedBy({ message }: Commit, path: string): string | undefined {
  const task = sourcedTask.safeParse(annotationsOf(message, path)[0]?.task).data;
  return (task?.edit?.sourceRef ?? task?.upgrade?.localPackageRevisionRef)?.name;
}

/** The commit of the branch that a baseline's mark stands for. */
export async function readMark(clone: Clone, { tip, ancestry }: Listing, mark: string): Promise<Commit> {
  const isKnown = isObjectId(mark) && (await clone.objects.find(mark))?.type === 'commit';
  if (isKnown && (await ancestry.reaches(tip, mark))) return clone.objects.commit(mark);
  const message = 'What the draft caught up with is not on the branch. Compare it with the published package again.';
  throw new VerandaError('conflict', 'stale-draft', message);
}

/** The package's tree on the branch just before a revision was approved. For a tag made by hand, the revision before. */
export async function treeBefore(
  clone: Clone,
  listing: Listing,
  { revision, path, receipt }: Entry,
): Promise<string | undefined> {
  const { message, parents } = await clone.objects.commit(receipt ?? revision.lock.commit);
  const isApproval = !revision.onBranch && annotationsOf(message, path).some((it) => Number(it.revision) > 0);
  if (isApproval) return (await clone.objects.folderAt(parents[0], path))?.id;
  const isEarlier = (other: Entry): boolean => revision.revision < 0 || other.revision.revision < revision.revision;
  return listing.numbered(revision.package).findLast(isEarlier)?.tree;
}
