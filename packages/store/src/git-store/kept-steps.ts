// What becomes of a draft's commits when it is published. Nothing that a force-push purged may return with them.

import { isInside } from '@veranda/krm';
import type { Commit } from '../git/commit';
import type { CommitSource, NewCommit } from '../git/fast-import';
import { noteOf } from '../git/messages';
import { differingPaths } from '../snapshot';
import type { RemoteState } from './change';
import { type DraftCommits, isCatchUp, isRecorded } from './draft-commits';
import type { Entry } from './listing';

type Content = Pick<NewCommit, 'replace' | 'changes'>;

/** The draft's last commit, or the last of its steps again on `onto`, with their authors, dates and words. */
export async function keptSteps(
  state: RemoteState,
  entry: Entry,
  { own }: DraftCommits,
  onto: string,
): Promise<CommitSource> {
  const { tip, ancestry } = state.listing;
  const isOffBranch = async (ids: readonly string[]): Promise<boolean> =>
    (await Promise.all(ids.map((id) => ancestry.reaches(tip, id)))).includes(false);
  const mergedBy = (commits: readonly Commit[]): string[] => commits.flatMap(({ parents }) => parents.slice(1));
  const first = own.at(-1);
  // Git does not tell the newest commits that were cut off the branch from a draft's own.
  const mayHoldPurged =
    (first && !isRecorded(first, entry.path)) || (await isOffBranch(mergedBy(own.filter((it) => !isCatchUp(it)))));
  // Git would count changes that were set aside as merged.
  const bringsOthers =
    own.some(({ message }) => noteOf(message)?.setAside !== undefined) ||
    (await isOffBranch([...mergedBy(own), ...(first?.parents ?? [])]));
  if (!mayHoldPurged && !bringsOthers) return entry.revision.lock.commit;

  const contents = await (mayHoldPurged ? reviewedContents(state, entry, own, onto) : ownContents(state, entry, own));
  return own.reduceRight<CommitSource>(
    (parent, { author, committer, at, message }, index) => ({
      parents: [parent],
      author,
      committer,
      at,
      message,
      ...contents[index],
    }),
    onto,
  );
}

/** Until it last caught up, the package may have held what was purged. */
function ownContents({ clone }: RemoteState, { path }: Entry, own: readonly Commit[]): Promise<Content[]> {
  const caughtUpAt = own.findIndex(isCatchUp);
  const sources = own.map((commit, at) => (caughtUpAt >= 0 && at > caughtUpAt ? own[caughtUpAt] : commit));
  return Promise.all(
    sources.map(async (commit) => ({
      replace: { path, content: (await clone.objects.folderAt(commit?.id, path))?.id },
    })),
  );
}

/** Only the files as the approver saw them, each from the step that first had it so. */
async function reviewedContents(
  { clone, snapshotAt }: RemoteState,
  { path, tree, revision }: Entry,
  own: readonly Commit[],
  onto: string,
): Promise<Content[]> {
  const contents: Content[] = [{ replace: { path, content: tree } }];
  // A snapshot lists the whole repository.
  if (own.length <= 1) return contents;
  const reviewed = await snapshotAt(revision.lock.commit);
  const changed = differingPaths(await snapshotAt(onto), reviewed).filter((it) => isInside(it, path));
  for (const { id } of own.slice(1)) {
    const held = await Promise.all(changed.map((it) => clone.objects.entryAt(id, it)));
    const same = changed.filter((it, at) => held[at]?.id === reviewed.get(it)?.id);
    contents.push({ changes: new Map(same.map((it) => [it, reviewed.get(it)])) });
  }
  return contents;
}
