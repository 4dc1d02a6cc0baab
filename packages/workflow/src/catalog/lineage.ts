import { type Files, isInside, joinPaths, relativeTo } from '@veranda/krm';
import type { GitCache, GitLock, PackageSource } from '@veranda/store';
import { withoutMarks } from '../files/marks/without-marks';
import type { Catalog, CatalogDeps } from './catalog';
import type { Reader } from './reader';
import type { Revision } from './revision';

/** The revisions of the registered package that a lock points into; none if it is not registered. */
export function upstreamRevisions(catalog: Catalog, lock: GitLock): readonly Revision[] {
  const path = joinPaths(lock.directory);
  const repositories = catalog.repositoriesAt(lock.repo);
  const fromGitRoot = repositories.flatMap(({ settings: { directory }, packages }) => {
    if (path === directory) return [packages.get('.')];
    return isInside(path, directory) ? [packages.get(relativeTo(path, directory))] : [];
  });
  // Porch leaves the registered directory out of a lock.
  const candidates = [...fromGitRoot, ...repositories.map(({ packages }) => packages.get(path))].filter(
    (found) => found !== undefined,
  );
  return candidates.find((siblings) => lockedAmong(siblings, lock)) ?? candidates[0] ?? [];
}

/** The registered revision that this one was cloned from or last upgraded to. */
export function upstreamOf(catalog: Catalog, { upstreamLock }: Revision): Revision | undefined {
  return upstreamLock && lockedAmong(upstreamRevisions(catalog, upstreamLock), upstreamLock);
}

export function lockedAmong(siblings: readonly Revision[], { ref, commit }: GitLock): Revision | undefined {
  return (
    siblings.find(({ stored }) => stored.lock.ref === ref) ??
    siblings.find(({ stored }) => commit !== '' && stored.lock.commit === commit && !stored.onBranch)
  );
}

/** Whether a lock names no commit, and a ref that moves. What it was cloned from can then no longer be told. */
export function isAdrift(catalog: Catalog, lock: GitLock): boolean {
  if (lock.commit !== '') return false;
  const locked = lockedAmong(upstreamRevisions(catalog, lock), lock);
  return locked !== undefined && (locked.stored.onBranch || !locked.isPublished);
}

/** A lock that git can fetch, even if Porch wrote it. */
export function fetchableLock(catalog: Catalog, lock: GitLock): GitLock {
  const registered = upstreamRevisions(catalog, lock)[0]?.stored.lock;
  return registered ? { ...lock, repo: registered.repo, directory: registered.directory } : lock;
}

/** What reading an upstream takes. */
export interface FetchDeps extends CatalogDeps {
  readonly git: GitCache;
  readonly reader: Reader;
}

/** What is `shown` is masked for those who may not see its secrets. What is `copied` cannot be. */
type Use = 'shown' | 'copied';

/** The files that a lock, or a ref of its upstream, names. A store that serves its own is asked first, since its git may be out of reach. */
export async function fetchLocked(
  deps: FetchDeps,
  source: PackageSource,
  use: Use = 'copied',
): Promise<{ files: Files; lock: GitLock }> {
  const { catalog, reader } = deps;
  const { ref = '', commit = '' } = source;
  const kept = upstreamRevisions(catalog, { ...source, ref, commit }).find(({ repository, stored }) => {
    const isNamed = stored.lock.ref === ref || (stored.revision > 0 && ref === `v${stored.revision}`);
    return repository.store.filesAtCommit && isNamed;
  });
  const found = kept && (await keptAt(kept, commit));
  if (!kept || !found) return fetchFolder(deps, { ...source, commit: commit || undefined }, use);
  await reader.check(kept, use === 'copied' ? found.files : undefined);
  return found;
}

async function keptAt(revision: Revision, commit: string): Promise<{ files: Files; lock: GitLock } | undefined> {
  const { repository, stored } = revision;
  const { lock } = stored;
  // Some versions of Porch tell no commits. A number then still names its files, unlike a branch.
  const isUnmoved = commit === '' || commit === lock.commit || (lock.commit === '' && stored.revision > 0);
  if (isUnmoved) return { files: await revision.files(), lock };
  const earlier = await repository.store.filesAtCommit?.(stored, commit);
  return earlier && { files: withoutMarks(earlier), lock: { ...lock, commit } };
}

/** A ref may lead to another folder than the one that is written, so both are checked. */
export async function fetchFolder(
  { git, reader }: FetchDeps,
  source: PackageSource,
  use: Use,
): Promise<{ files: Files; lock: GitLock }> {
  await reader.check(source);
  const { files, lock } = await git.fetchPackage(source);
  await reader.check({ ...source, directory: lock.directory }, use === 'copied' ? files : undefined);
  return { files: withoutMarks(files), lock };
}
