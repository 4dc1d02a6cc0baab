import { type GitLock, isLowerVersion, isReleaseTag, type Standing } from '@veranda/store';
import type { Revision } from './revision';

/** A tag or a branch of an upstream. */
export interface Version {
  readonly ref: string;
  readonly commit: string;
  readonly isBranch: boolean;
  /** Undefined in an upstream that is not registered, and for a tag that is not `<package>/<version>`. */
  readonly revision?: Revision | undefined;
}

/** With how it stands to the lock, unless the locked commit is lost. */
export interface JudgedVersion extends Version {
  readonly standing: Standing | undefined;
}

/** The few versions that could be an upgrade, the preferred first. `versions` has each kind of tag from the newest. */
export function candidatesFor<V extends Version>(lock: GitLock, versions: readonly V[]): V[] {
  const followed = versions.find(({ ref }) => ref === lock.ref);
  if (followed?.isBranch) return [followed];
  const tags = versions.filter(({ isBranch }) => !isBranch);
  const own = tags.filter((tag) => isOwn(lock, tag));
  const takesAny = followed ? !isReleaseTag(followed.ref) : !tags.some(({ ref }) => isReleaseTag(ref));
  // A fix to an old release is a later commit, and still no upgrade.
  const isEligible = ({ ref }: V): boolean => (takesAny || isReleaseTag(ref)) && !isLowerVersion(ref, lock.ref);
  const other = tags.find((tag) => !isOwn(lock, tag) && isEligible(tag));
  const lastResort = followed ?? (own.length === 0 ? versions.find(({ isBranch }) => isBranch) : undefined);
  const early = own.find((tag) => isEligible(tag) && !isReleaseTag(tag.ref));
  return [...new Set([own.find(isEligible), early, other, lastResort])].filter((version) => version !== undefined);
}

export function isUpgrade(lock: GitLock, version: JudgedVersion): boolean {
  const { ref, isBranch, standing } = version;
  // Not so a tag of the whole repository that the package does not follow: any other may be the reason for it.
  const isNextRelease = !isBranch && ref !== lock.ref && (isOwn(lock, version) || isLowerVersion(lock.ref, ref));
  // The locked commit is lost, so only names can tell.
  if (!standing) return isBranch || isNextRelease;
  return standing.order !== 'older' && (!standing.sameFiles || (isNextRelease && standing.order === 'newer'));
}

/** Whether this is the locked tag, and now names other files than it did. */
export function hasMoved(lock: GitLock, { ref, commit, isBranch, standing }: JudgedVersion): boolean {
  if (isBranch || ref !== lock.ref || lock.commit === '' || commit === '') return false;
  return standing ? !standing.sameFiles : commit !== lock.commit;
}

function isOwn({ directory }: GitLock, { ref, revision }: Version): boolean {
  return revision !== undefined || `/${ref}`.startsWith(`/${directory.replace(/^\/|\/$/g, '')}/`);
}
