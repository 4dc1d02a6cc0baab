import { isLowerVersion } from '@veranda/store';
import { currentOf, latestOf, type Revision } from './revision';
import { compareAges, isTag } from './tag-order';

/** What a package's branch holds beyond its latest tag, or lacks of it. */
export interface Untagged {
  readonly branch: Revision;
  readonly release: Revision;
}

/** Undefined if the branch equals the latest tag, and for a package that lacks either. */
export function untaggedIn(siblings: readonly Revision[]): Untagged | undefined {
  const [branch, release] = [currentOf(siblings), latestOf(siblings)];
  return branch?.stored.onBranch && release && isTag(release.stored) ? { branch, release } : undefined;
}

/** Whether only its tags are left, so that nothing of the package is deployed. */
export function isOffBranch(siblings: readonly Revision[]): boolean {
  return latestOf(siblings) !== undefined && currentOf(siblings) === undefined;
}

/** The revision that stands for a package: what is deployed, else its latest tag, else its newest draft. */
export function headOf(siblings: readonly Revision[]): Revision | undefined {
  return currentOf(siblings) ?? latestOf(siblings) ?? siblings[0];
}

/** The tag that those who ask for `revision` could move on to. Whoever asks for the branch has all that there is. */
export function newerRelease(revision: Revision): Revision | undefined {
  if (!isTag(revision.stored)) return undefined;
  const latest = latestOf(revision.siblings);
  if (!latest || !isTag(latest.stored) || isLowerVersion(latest.stored.lock.ref, revision.stored.lock.ref))
    return undefined;
  return compareAges(revision.repository.commitTimes, latest, revision) > 0 ? latest : undefined;
}
