import { remembered, sameFiles } from '@veranda/krm';
import type { GitLock, Standing } from '@veranda/store';
import type { CatalogDeps } from './catalog';
import { type FetchDeps, fetchLocked, lockedAmong, upstreamRevisions } from './lineage';
import { READS_ALL } from './reader';
import type { Revision } from './revision';
import { compareAges } from './tag-order';
import { candidatesFor, hasMoved, isUpgrade, type JudgedVersion, type Version } from './upgrade-choice';

export interface UpstreamStatus {
  /** The locked revision, if it is registered and still there. */
  readonly current: Revision | undefined;
  /** What there is to upgrade to. */
  readonly newer: Version | undefined;
  /** Whether the locked tag now names other files than it did. */
  readonly moved: boolean;
}

/** A registered upstream, and a lock as that repository would spell it. */
export interface Registered {
  readonly siblings: readonly Revision[];
  readonly lock: GitLock;
}

export type UpstreamDeps = Omit<FetchDeps, 'reader'>;

const UNKNOWN: UpstreamStatus = { current: undefined, newer: undefined, moved: false };

/** A repository's list is replaced whenever any of its refs changes. Until then, a thousand sites share one answer. */
const statusesAt = remembered((_listed: readonly Revision[]) => new Map<string, Promise<UpstreamStatus>>());

/** As the upstream was last seen. Nothing is known of one that is not registered, since lists must not wait for it. */
export async function upstreamStatus(deps: UpstreamDeps, revision: Revision): Promise<UpstreamStatus> {
  const upstream = registeredUpstream(deps, revision);
  const [first] = upstream?.siblings ?? [];
  if (!upstream || !first) return UNKNOWN;
  const statuses = statusesAt(first.repository.revisions);
  const key = [first.stored.package, upstream.lock.ref, upstream.lock.commit].join('\n');
  const status =
    statuses.get(key) ??
    // A damaged cache or a missing remote marks its repository, and must not fail every list that names it.
    statusOf(deps, upstream).catch(() => {
      statuses.delete(key);
      return { ...UNKNOWN, current: lockedAmong(upstream.siblings, upstream.lock) };
    });
  statuses.set(key, status);
  return status;
}

export function registeredUpstream({ catalog }: CatalogDeps, { upstreamLock }: Revision): Registered | undefined {
  const siblings = upstreamLock ? upstreamRevisions(catalog, upstreamLock) : [];
  if (!upstreamLock || !siblings[0]) return undefined;
  const { repo, directory } = siblings[0].stored.lock;
  // A lock written by hand may name a tag as kpt's command line does, by its last segment.
  const named = (ref: string): Revision | undefined => siblings.find(({ stored }) => stored.lock.ref === ref);
  const locked = named(upstreamLock.ref) ?? named(`${directory.replace(/^\//, '')}/${upstreamLock.ref}`);
  const { ref, commit } = locked?.stored.lock ?? upstreamLock;
  // Some versions of Porch tell no commits. A tag then still names its files, unlike a branch.
  const taken = upstreamLock.commit || (locked?.stored.onBranch ? '' : commit);
  return { siblings, lock: { repo, directory, ref, commit: taken } };
}

async function statusOf(deps: UpstreamDeps, upstream: Registered): Promise<UpstreamStatus> {
  const { siblings, lock } = upstream;
  const candidates = await judged(deps, upstream, candidatesFor(lock, await versionsOf(upstream)));
  return {
    current: lockedAmong(siblings, lock),
    newer: candidates.find((version) => isUpgrade(lock, version)),
    moved: candidates.some((version) => hasMoved(lock, version)),
  };
}

/** Its revisions from the newest, then its tags in other spellings, then the branch. */
export async function versionsOf({ siblings, lock }: Registered): Promise<Version[]> {
  const own = siblings
    .filter(({ isPublished }) => isPublished)
    .map((revision) => {
      const { ref, commit } = revision.stored.lock;
      return { ref, commit, isBranch: revision.stored.onBranch, revision };
    });
  // Any tag under the package's path that is not listed belongs to another branch.
  const isOther = (tag: string): boolean => !`/${tag}`.startsWith(`${lock.directory}/`);
  const others = (await siblings[0]?.repository.store.versions?.tags(lock, isOther)) ?? [];
  return [...own.filter(({ isBranch }) => !isBranch), ...others, ...own.filter(({ isBranch }) => isBranch)];
}

export async function judged(
  deps: UpstreamDeps,
  upstream: Registered,
  versions: readonly Version[],
): Promise<JudgedVersion[]> {
  const { siblings, lock } = upstream;
  const commits = versions.map(({ commit }) => commit);
  const git = siblings[0]?.repository.store.versions;
  const standings = commits.every((commit) => commit !== '' && commit === lock.commit)
    ? commits.map((): Standing => ({ order: 'same', sameFiles: true }))
    : await (git?.standings(lock, commits) ?? Promise.all(versions.map((it) => standingByNumber(deps, upstream, it))));
  return versions.map((version, at) => ({ ...version, standing: standings?.[at] }));
}

/** Where a store's git is out of reach, its numbers and dates stand in for the commits. */
async function standingByNumber(
  deps: UpstreamDeps,
  { siblings, lock }: Registered,
  { revision }: Version,
): Promise<Standing | undefined> {
  const current = lockedAmong(siblings, lock);
  if (!revision || !current) return undefined;
  if (revision === current) {
    const isKnown = lock.commit !== '' && revision.stored.lock.commit !== '';
    const isChanged = (isKnown || revision.stored.onBranch) && (await differs(deps, lock, revision));
    return { order: 'same', sameFiles: !isChanged };
  }
  const isOlder = compareAges(revision.repository.commitTimes, revision, current) < 0;
  return { order: isOlder ? 'older' : 'newer', sameFiles: false };
}

/** By the commit that it was compared with. */
const comparisonsWith = remembered((_head: Revision) => new Map<string, Promise<boolean>>());

function differs(deps: UpstreamDeps, lock: GitLock, head: Revision): Promise<boolean> | boolean {
  if (lock.commit === head.stored.lock.commit) return false;
  if (lock.commit === '') return true;
  // Everyone shares the answer, which tells nothing of the files.
  const shared = { ...deps, reader: READS_ALL };
  const comparison =
    comparisonsWith(head).get(lock.commit) ??
    Promise.all([fetchLocked(shared, { ...head.stored.lock, commit: lock.commit }), head.files()]).then(
      ([locked, now]) => !sameFiles(locked.files, now),
      // The locked commit is gone. The offer to upgrade leads to the message that says so.
      () => true,
    );
  comparisonsWith(head).set(lock.commit, comparison);
  return comparison;
}
