import { mkdir } from 'node:fs/promises';
import { GitCache, type GitOptions } from '@veranda/store';

type SharedCache = Pick<GitCache, 'checkout' | 'fetchPackage' | 'close'>;

/** A git cache for commands that run side by side, as under `make -j`. They take turns to fetch. */
export function sharedCache(folder: string, options: GitOptions): SharedCache {
  const git = new GitCache(folder, options);
  const inTurn = async <T>(work: () => Promise<T>): Promise<T> => {
    const [{ lock }] = await Promise.all([import('proper-lockfile'), mkdir(folder, { recursive: true, mode: 0o700 })]);
    const release = await lock(folder, { retries: { retries: 3600, factor: 1.1, minTimeout: 50, maxTimeout: 1000 } });
    return work().finally(release);
  };
  return {
    checkout: (source, how) => inTurn(() => git.checkout(source, how)),
    fetchPackage: (source) => inTurn(() => git.fetchPackage(source)),
    close: () => git.close(),
  };
}
