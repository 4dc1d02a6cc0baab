import { textOf } from '@veranda/krm';
import { mergeLines } from '@veranda/merge';
import { differingPaths, isSameEntry, type PullRequestStore } from '@veranda/store';
import type { Revision } from '../catalog/revision';

/** How well a commit has a revision's change. */
export interface Match {
  /** Whether its files are just the revision's. Otherwise they have other changes too. */
  readonly isExact: boolean;
  readonly files: number;
}

/** Undefined if merging the revision into the commit would add something, or if it changes nothing. */
export async function matchOf(git: PullRequestStore, revision: Revision, commit: string): Promise<Match | undefined> {
  const { stored, isPlain } = revision;
  if (!isPlain && (await git.contentAt(stored.package, commit)) === stored.tree)
    return { isExact: true, files: Number.MAX_SAFE_INTEGER };
  const { own, before } = await revision.surroundings();
  const there = await git.snapshotAt(commit);
  const paths = differingPaths(before, own);
  const differing = paths.filter((it) => !isSameEntry(own.get(it), there.get(it)));
  for (const path of differing) {
    const [base, local, upstream] = await Promise.all(
      [before, own, there].map(async (side) => textOf(await side.get(path)?.load())),
    );
    if (base === undefined || local === undefined || upstream === undefined || base === local) return undefined;
    const merged = mergeLines({ base, local, upstream }).map((hunk) => ('merged' in hunk ? hunk.merged : undefined));
    if (merged.includes(undefined) || merged.join('') !== upstream) return undefined;
  }
  return paths.length > 0 ? { isExact: differing.length === 0, files: paths.length } : undefined;
}
