import { type Files, sameFiles, withIdentityMarks } from '@veranda/krm';
import { type GitLock, sameRemote } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import type { ComputeDeps } from '../../basics/dependencies';
import {
  type FetchDeps,
  fetchableLock,
  fetchLocked,
  isAdrift,
  lockedAmong,
  upstreamRevisions,
} from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';

type Locked = Pick<Revision, 'upstreamLock'>;

/** Upstream packages' files, with the marks that a clone gives them. They serve to apply a variant, which needs no role. */
export class Blueprints {
  /** By commit and folder, so an entry is never out of date. A thousand variants share one. */
  private readonly marked = new LRUCache<string, Promise<Files>>({ max: 32, maxSize: 64_000_000 });

  constructor(private readonly deps: FetchDeps & ComputeDeps) {}

  filesOf(upstream: Revision): Promise<Files> {
    return this.remember(upstream.stored.lock, () => upstream.files());
  }

  async lockedBy({ upstreamLock }: Locked): Promise<Files> {
    if (!upstreamLock) return new Map();
    const lock = fetchableLock(this.deps.catalog, upstreamLock);
    return this.remember(lock, async () => (await fetchLocked(this.deps, lock)).files);
  }

  async isLockedTo(local: Locked, upstream: Revision): Promise<boolean> {
    const { catalog } = this.deps;
    const { upstreamLock: lock } = local;
    if (!lock || !sameRemote(lock.repo, upstream.stored.lock.repo)) return false;
    const siblings = upstreamRevisions(catalog, lock);
    if (lock.ref !== upstream.stored.lock.ref && lockedAmong(siblings, lock)?.id !== upstream.id) return false;
    if (lock.commit === upstream.stored.lock.commit && !upstream.stored.onBranch) return true;
    if (upstream.stored.lock.commit !== '' && isAdrift(catalog, lock)) return false;
    // Every commit moves a branch, so only the content can tell.
    return sameFiles(await this.lockedBy(local), await this.filesOf(upstream));
  }

  private remember({ commit, directory }: GitLock, read: () => Promise<Files>): Promise<Files> {
    const key = `${commit} ${directory}`;
    const known = this.marked.get(key);
    if (known) return known;
    const files = read().then((found) => this.deps.compute(withIdentityMarks, plainFiles(found)));
    // A lock that was written by hand, or by an older tool, need not name a commit.
    if (commit === '') return files;
    this.marked.set(key, files, { size: 1 });
    files.then(
      (found) => {
        const size = [...found.values()].reduce((sum, { content }) => sum + content.length, 1);
        this.marked.set(key, Promise.resolve(found), { size });
      },
      () => this.marked.delete(key),
    );
    return files;
  }
}
