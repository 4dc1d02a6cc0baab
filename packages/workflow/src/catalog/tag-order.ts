import { compareTagNames, isReleaseTag, type StoredRevision, type Versions } from '@veranda/store';
import type { Revision } from './revision';

/** By commit. A later commit has a higher number; see `Versions.timesOf`. */
export type CommitTimes = ReadonlyMap<string, number>;

export function isTag({ revision, onBranch }: StoredRevision): boolean {
  return revision !== 0 && !onBranch;
}

export function isRelease(stored: StoredRevision): boolean {
  return stored.revision > 0 || (isTag(stored) && isReleaseTag(stored.workspace));
}

/** Asks git only about packages whose numbers do not tell the order, so never about those that Veranda tagged. */
export async function timesOfTags(
  versions: Versions | undefined,
  packages: Iterable<readonly StoredRevision[]>,
): Promise<CommitTimes> {
  const commits: string[] = [];
  for (const revisions of packages) {
    const tags = revisions.filter(isTag).sort((a, b) => a.revision - b.revision);
    const isUnclear = tags.some((tag, at) => tag.revision < 0 || tag.updatedAt < (tags[at - 1]?.updatedAt ?? ''));
    if (isUnclear && tags.length > 1) commits.push(...tags.map(({ lock }) => lock.commit));
  }
  const times = commits.length > 0 ? await versions?.timesOf(commits) : undefined;
  return new Map(times?.map((time, at) => [commits[at] as string, time]));
}

/** Positive if `a` is the later of two tags. */
export function compareAges(times: CommitTimes, { stored: a }: Revision, { stored: b }: Revision): number {
  const [left, right] = [times.get(a.lock.commit), times.get(b.lock.commit)];
  if (left !== undefined && right !== undefined) return left - right;
  return a.revision > 0 && b.revision > 0 ? a.revision - b.revision : Date.parse(a.updatedAt) - Date.parse(b.updatedAt);
}

/** Sorts the tags among a package's sorted revisions: releases from the newest, then the rest. Numbers keep their order. */
export function withTagsInOrder(siblings: readonly Revision[], times: CommitTimes): readonly Revision[] {
  const tags = siblings.filter(({ stored }) => isTag(stored));
  const numbered = tags.filter(({ stored }) => stored.revision > 0);
  if (numbered.length === tags.length) return siblings;
  const rank = ({ stored }: Revision): number => Number(isRelease(stored));
  const sorted = tags
    .sort(
      (a, b) =>
        rank(b) - rank(a) ||
        compareAges(times, b, a) ||
        Number(b.stored.revision > 0) - Number(a.stored.revision > 0) ||
        compareTagNames(b.stored.workspace, a.stored.workspace),
    )
    .map((tag) => (tag.stored.revision > 0 ? (numbered.shift() as Revision) : tag));
  return siblings.map((revision) => (isTag(revision.stored) ? (sorted.shift() as Revision) : revision));
}
