import { LRUCache } from 'lru-cache';

export type Memo<T> = (key: string, work: () => Promise<T>, refresh?: boolean) => Promise<T>;

/** Shares work that is under way and keeps its result. A failure is never kept. */
export function memo<T extends object>(limits: {
  bytes: number;
  sizeOf: (result: T) => number;
  ttl?: number;
}): Memo<T> {
  const cache = new LRUCache<string, T, () => Promise<T>>({
    maxSize: limits.bytes,
    sizeCalculation: (result) => limits.sizeOf(result) + 256,
    ttl: limits.ttl,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => context(),
  });
  return (key, work, refresh = false) => cache.forceFetch(key, { context: work, forceRefresh: refresh });
}
